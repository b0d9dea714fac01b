package mirror

import (
	"database/sql"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/espejo-replica/espejo/catalogos/internal/snapshot"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/portal"
)

const (
	sealRow  = " WHERE idCatalogoReplicacionEstado = 1"
	fromSeal = " FROM " + portal.Seal + sealRow
	// ownSeal has the last hash that Espejo itself sealed, and the headers that its snapshot lacked.
	ownSeal = "espejo_catalogos_sello"
)

// sealColumns are in the order in which parseSeal reads them and writeSeal writes them.
var sealColumns = []string{
	"catalogoReplicacionEstadoHash", "catalogoReplicacionEstadoVersiones", "catalogoReplicacionEstadoFecha",
	"catalogoReplicacionEstadoAnioDesde", "catalogoReplicacionEstadoResumen", "catalogoReplicacionEstadoHistorial",
}

// A seal is the record of the last apply, by Espejo or by PHP. Before the first it is zero.
type seal struct {
	hash      string
	counters  snapshot.Counters
	appliedAt time.Time
	fromYear  int
	summary   *summary
	history   []string // newest first
}

// parseSeal takes what it cannot read for empty: a damaged seal must not stop the apply that rewrites it.
func parseSeal(cells []sql.RawBytes, zone *time.Location) seal {
	s := seal{
		hash:     string(cells[0]),
		counters: snapshot.ParseCounters(cells[1]),
		summary:  decodeOrZero[*summary](cells[4]),
		history:  decodeOrZero[[]string](cells[5]),
	}
	s.appliedAt, _ = time.ParseInLocation(time.DateTime, string(cells[2]), zone)
	s.fromYear, _ = strconv.Atoi(string(cells[3]))
	return s
}

func decodeOrZero[T any](text []byte) (zero T) {
	var value T
	if json.Unmarshal(text, &value) != nil {
		return zero
	}
	return value
}

func isSealed(db *database.Tx, hash string) (bool, error) {
	var sealed sql.NullString
	if err := database.Each(db, "SELECT catalogoReplicacionEstadoHash"+fromSeal, nil, []any{&sealed}, func() {}); err != nil {
		return false, fmt.Errorf("read seal: %w", err)
	}
	return sealed.String == hash, nil
}

// lockSeal makes this the only apply, in any process, until tx ends.
func (m *Mirror) lockSeal(tx *database.Tx) (last seal, err error) {
	found := false
	lock := func() error {
		cells, targets := textCells(len(sealColumns))
		return database.Each(tx, "SELECT "+joinEach(sealColumns, "%s")+fromSeal+m.db.ForUpdate(), nil, targets, func() {
			last, found = parseSeal(cells, m.clock.Now().Location()), true
		})
	}
	if err = lock(); err == nil && !found {
		err = tx.Exec("INSERT INTO " + portal.Seal + " (idCatalogoReplicacionEstado) VALUES (1)").Error
		if database.Duplicate(err) { // another apply made the row first
			err = lock()
		}
	}
	if err != nil {
		return seal{}, fmt.Errorf("lock seal: %w", err)
	}
	return last, nil
}

func (m *Mirror) writeSeal(tx *database.Tx, last seal, sent *snapshot.Snapshot, work *plan) error {
	// A repair of the sealed hash does not push the older ones out.
	history := slices.Compact(append([]string{sent.Hash}, last.history...))
	history = history[:min(len(history), m.options.History)]
	err := tx.Exec("UPDATE "+portal.Seal+" SET "+joinEach(sealColumns, "%s = ?")+sealRow,
		sent.Hash, asJSON{sent.Counters}, m.clock.Now().Format(time.DateTime+".000000"),
		sent.FromYear, asJSON{work.summary()}, asJSON{history}).Error
	if err == nil {
		err = tx.Exec("REPLACE INTO "+ownSeal+" (id, hash, ausentes) VALUES (1, ?, ?)", sent.Hash, asJSON{work.absent}).Error
	}
	if err != nil {
		return fmt.Errorf("write seal: %w", err)
	}
	return nil
}
