package agent

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/espejo-replica/espejo/internal/database"
)

// record is what the agent last meant the portal to have of a reservation. It is stored before that is sent,
// so the portal is never ahead of it unless the records were restored.
type record struct {
	hash      [sha256.Size]byte
	version   int32
	departure day
	// takesRooms is as in reservation. deleted is set once its cancellation stands in for it.
	takesRooms, deleted, refused bool
}

// book has the records in memory, as the working agent has stored them.
type book struct {
	mutex   sync.Mutex
	records map[int32]record
}

func readBook(s session) (*book, error) {
	var (
		id   int32
		r    record
		hash sql.RawBytes
	)
	b := &book{records: map[int32]record{}}
	return b, s.each("SELECT id, version, UNHEX(huella), salida, ocupa, borrada, rechazo IS NOT NULL FROM espejo_agente_reservaciones", nil,
		[]any{&id, &r.version, &hash, &r.departure, &r.takesRooms, &r.deleted, &r.refused}, func() {
			copy(r.hash[:], hash)
			b.records[id] = r
		})
}

func (b *book) get(id int) (record, bool) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	r, known := b.records[int32(id)] //nolint:gosec // the table's ids have 31 bits
	return r, known
}

// edit changes a record, which is zero if there was none.
func (b *book) edit(id int, change func(*record)) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	r := b.records[int32(id)] //nolint:gosec // as in get
	change(&r)
	b.records[int32(id)] = r //nolint:gosec // as in get
}

// ids lists, in order, the records that are wanted.
func (b *book) ids(wanted func(id int, r record) bool) (ids []int) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for id, r := range b.records {
		if wanted(int(id), r) {
			ids = append(ids, int(id))
		}
	}
	slices.Sort(ids)
	return ids
}

func (b *book) highest() (highest int) {
	b.ids(func(id int, _ record) bool {
		highest = max(highest, id)
		return false
	})
	return highest
}

// entry is a record on its way to the table.
type entry struct {
	id int
	record
	// header is nil if the portal would refuse it, and the last good one then stays.
	header []byte
	// removedAt is when it lost its rooms with nobody's confirmation, in Unix seconds.
	removedAt int64
}

func saveEntries(s session, entries []entry) error {
	const tuple, batch = ",(?,?,?,?,?,?,?,?)", 500
	for some := range slices.Chunk(entries, batch) {
		var args []any
		for _, e := range some {
			header := sql.NullString{String: string(e.header), Valid: e.header != nil}
			args = append(args, e.id, e.version, hex.EncodeToString(e.hash[:]), int(e.departure), e.takesRooms, e.deleted, e.removedAt, header)
		}
		if err := s.do("INSERT INTO espejo_agente_reservaciones (id, version, huella, salida, ocupa, borrada, bajaEn, cabecera) VALUES "+strings.Repeat(tuple, len(some))[1:]+
			" ON DUPLICATE KEY UPDATE version = VALUES(version), huella = VALUES(huella), salida = VALUES(salida), ocupa = VALUES(ocupa), borrada = VALUES(borrada),"+
			" bajaEn = VALUES(bajaEn), cabecera = COALESCE(VALUES(cabecera), cabecera), rechazo = NULL", args...); err != nil {
			return fmt.Errorf("keep the versions: %w", err)
		}
	}
	return nil
}

// cancellations gives what stands in for deleted reservations. One that never had a good header has none.
func cancellations(s session, ids []int) (found []*reservation, err error) {
	var (
		r      reservation
		header string
	)
	for some := range slices.Chunk(ids, page) {
		err := s.each("SELECT id, salida, cabecera FROM espejo_agente_reservaciones WHERE cabecera IS NOT NULL AND id IN "+database.List(some), nil,
			[]any{&r.id, &r.departure, &header}, func() {
				fields := headerOf([]byte(header))
				fields[headerState] = new("Cancelado")
				r.header, _ = json.Marshal(fields, json.Deterministic(true)) // text that was JSON before
				found = append(found, new(r))
			})
		if err != nil {
			return nil, fmt.Errorf("read the agent's records: %w", err)
		}
	}
	return found, nil
}

// fields is a row of a view, by the fields' names.
type fields map[string]*string

func (f fields) text(name string) string {
	if f[name] == nil {
		return ""
	}
	return *f[name]
}

func headerOf(object []byte) fields {
	found := fields{}
	_ = json.Unmarshal(object, &found) // view.scan wrote it
	return found
}

// describe names a reservation for a person.
func (r *reservation) describe() string {
	h := headerOf(r.header)
	return fmt.Sprintf("folio %s, membresía %s, %s a %s", h.text("reservacionNo"), h.text("membresiaNo"), h.text("reservacionFechaLlegada"), h.text(departure))
}

// noteRefusal stores the portal's refusal of a reservation, or with nil that it has it after all.
func (s *sender) noteRefusal(ctx context.Context, id int, refusal error) error {
	var text sql.NullString
	if refusal != nil {
		text = sql.NullString{String: fmt.Sprintf("%.2000s", refusal), Valid: true}
	}
	err := s.turn.in(ctx, writing, func(tx session) error {
		return tx.do("UPDATE espejo_agente_reservaciones SET rechazo = ? WHERE id = ?", text, id)
	})
	if err == nil {
		s.book.edit(id, func(r *record) { r.refused = text.Valid })
	}
	return err
}
