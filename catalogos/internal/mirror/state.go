package mirror

import (
	"cmp"
	"context"
	"database/sql"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/espejo-replica/espejo/canonicalizer"
	"github.com/espejo-replica/espejo/catalogos/internal/snapshot"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/httpx"
)

// A state is the seal and the real rows of its window, at one instant.
type state struct {
	seal
	// own tells that Espejo has seen the sealed snapshot. Of any other, the absent headers are not known.
	own bool
	// hashed leaves out the headers that the sealed snapshot lacked and that are still off.
	hashed          *canonicalizer.Snapshot
	absent          headerIDs
	counts, outside map[string]int
}

var (
	selectSeal = selectText([]string{ // in sealRow's order
		"catalogoReplicacionEstadoHash", "catalogoReplicacionEstadoVersiones", "catalogoReplicacionEstadoFecha",
		"catalogoReplicacionEstadoAnioDesde", "catalogoReplicacionEstadoResumen", "catalogoReplicacionEstadoHistorial",
	}, fromSeal)
	selectOwnSeal = selectText([]string{"hash", "ausentes"}, " FROM "+ownSeal{}.TableName())
	selectTotals  = func() string {
		var totals []string
		for _, t := range snapshot.Prices {
			totals = append(totals, "(SELECT COUNT(*) FROM "+t.SQLName+")")
		}
		return selectText(totals, "")
	}()
)

// readState needs the sealed window to choose the rows, but reads the seal with them. So it tries
// the window that it saw last, and reads again on the rare occasion that the seal names another.
func (m *Mirror) readState(ctx context.Context) (*state, error) {
	for fromYear := int(m.lastWindow.Load()); ; {
		s, err := readWindow(m.db.Read(ctx), m.clock.Now(), fromYear, true)
		if err != nil || s.fromYear == fromYear {
			return s, err
		}
		fromYear = s.fromYear
		m.lastWindow.Store(int64(fromYear))
	}
}

// readWindow reads Espejo's own seal only if its table is there.
func readWindow(tx *database.Tx, now time.Time, fromYear int, withOwnSeal bool) (*state, error) {
	var (
		s       = &state{counts: map[string]int{}, outside: map[string]int{}}
		ownHash string
		lacked  headerIDs
	)
	parts := []part{
		{selectSeal, func(cells []sql.RawBytes) {
			text := func(i int) string { return string(cells[i]) }
			s.seal = sealRow{1, text(0), text(1), text(2), text(3), text(4), text(5)}.parse(now.Location())
		}},
		{selectTotals, func(cells []sql.RawBytes) {
			for i, t := range snapshot.Prices {
				s.outside[t.Name], _ = strconv.Atoi(string(cells[i])) // a COUNT
			}
		}},
	}
	if withOwnSeal {
		parts = append(parts, part{selectOwnSeal, func(cells []sql.RawBytes) {
			ownHash, lacked = string(cells[0]), decodeOrZero[headerIDs](string(cells[1]))
		}})
	}
	live, err := readStored(tx, fromYear, parts...)
	if err != nil {
		return nil, err
	}
	s.fromYear = cmp.Or(s.fromYear, now.Year())
	for _, t := range snapshot.Tables {
		if s.counts[t.Name] = live.Len(t.Name); !t.IsHeader() {
			s.outside[t.Name] -= s.counts[t.Name]
		}
	}
	if s.own = s.hash != "" && s.hash == ownHash; !s.own {
		lacked = nil
	}
	s.hashed, s.absent = withoutAbsent(live.Snapshot, lacked)
	return s, nil
}

// withoutAbsent drops the lacked headers that are still off, or one retired room would be drift for ever.
func withoutAbsent(live *canonicalizer.Snapshot, lacked headerIDs) (*canonicalizer.Snapshot, headerIDs) {
	absent := headerIDs{}
	for _, t := range snapshot.Headers {
		absent[t.Name] = []int{}
		for _, header := range live.Rows(t.Name) {
			if lacked.has(header) && !isActive(t, header) {
				absent[t.Name] = append(absent[t.Name], int(header.Value(0).Int()))
			}
		}
	}
	if len(lacked) == 0 {
		return live, absent
	}
	return live.Filter(func(row canonicalizer.Row) bool { return !absent.has(row) }), absent
}

// has needs each list in ascending order.
func (ids headerIDs) has(row canonicalizer.Row) bool {
	_, found := slices.BinarySearch(ids[row.Catalogue()], int(row.Value(0).Int()))
	return found
}

type stateReply struct {
	Hash        *string           `json:"hash"`
	LiveHash    string            `json:"hashVivo"`
	Counters    snapshot.Counters `json:"versiones"`
	AppliedAt   *string           `json:"aplicadoEn"`
	Window      window            `json:"ventana"`
	Counts      map[string]int    `json:"conteos"`
	OutOfWindow map[string]int    `json:"fueraDeVentana"`
	LiveHashes  map[string]string `json:"hashesPorCatalogo"`
	LastSummary *summary          `json:"ultimoResumen"`
	Absent      headerIDs         `json:"ausentes"`
}

type window struct {
	FromYear int `json:"anioDesde"`
}

func (m *Mirror) serveState(c *gin.Context) {
	s, err := m.readState(c.Request.Context())
	if err != nil {
		httpx.Fail(c, err)
		return
	}
	httpx.WriteJSON(c, http.StatusOK, "", s.reply())
}

func (s *state) reply() stateReply {
	reply := stateReply{
		LiveHash: s.hashed.Hash(), Counters: s.counters, Window: window{s.fromYear}, Counts: s.counts,
		OutOfWindow: s.outside, LiveHashes: s.hashed.Hashes(), LastSummary: s.summary, Absent: s.absent,
	}
	if s.hash != "" {
		reply.Hash = &s.hash
	}
	if !s.appliedAt.IsZero() {
		reply.AppliedAt = new(s.appliedAt.Format(time.RFC3339))
	}
	return reply
}
