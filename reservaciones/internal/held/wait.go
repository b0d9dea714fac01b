package held

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// Wait names what must change before a snapshot is worth another try: a kind, a space, and its subject.
// Snapshots that share one cost a single look.
type Wait string

// The kinds of Wait. They are stored.
const (
	forMember    = "socio"    // a number
	forCatalogue = "catalogo" // an id, and its table
	forRow       = "fila"     // a portal id, and a digest of that reservation
	forClash     = "choque"   // the same, with the unique indexes in the digest
	forTrial     = "prueba"   // a name
)

const subjectBytes = 240

func (w Wait) parts() (kind, subject string) {
	kind, subject, _ = strings.Cut(string(w), " ")
	return kind, subject
}

// id splits a subject that starts with an id.
func (w Wait) id() (id int, rest string) {
	_, subject := w.parts()
	digits, rest, _ := strings.Cut(subject, " ")
	id, _ = strconv.Atoi(digits) // 0 is no row's
	return id, rest
}

// ForTrial is for a cause whose end shows only by trying. A few of the snapshots under one name stand for the rest.
func ForTrial(name string) Wait { return Wait(forTrial + " " + incident.Cut(name, subjectBytes)) }

// ForMember waits for a member with that number.
func ForMember(number string) Wait {
	if len(number) > subjectBytes {
		return ForTrial(number)
	}
	return Wait(forMember + " " + number)
}

// ForCatalogue waits for a room type, a package or an extra.
func ForCatalogue(table string, id int) Wait {
	return Wait(fmt.Sprint(forCatalogue, " ", id, " ", table))
}

// ForOwner waits for a change in a reservation that has another member or master than a snapshot needs.
func ForOwner(q *database.Tx, seen store.Header) (Wait, error) {
	found, err := store.Headers(q, "idReservacion = ? AND idReservacionPrivado IS NOT NULL AND rsv_reservacion.idMembresia = ? AND reservacionMaestro = ?",
		seen.ID, seen.MemberID, seen.Master)
	if len(found) == 0 {
		return ForTrial("carrera"), err // it has changed already
	}
	return rowWait(forRow, found[0], nil), nil
}

// ForClash waits for a change in the reservation that has a header's values under a unique index, or
// in the indexes. That spares the failed INSERT, which takes an id. If no such reservation can be
// found, as for an index on the detail, it gives otherwise.
func ForClash(q *database.Tx, wanted store.Header, otherwise Wait) (Wait, error) {
	indexes, err := uniqueIndexes(q)
	if err != nil {
		return "", err
	}
	for _, index := range indexes {
		condition, args, known := sameValues(index, &wanted)
		if !known {
			continue
		}
		found, err := store.Headers(q, condition, args...)
		if err != nil {
			return "", err
		}
		if len(found) > 0 {
			return rowWait(forClash, found[0], indexes), nil
		}
	}
	return otherwise, nil
}

var headers = database.ModelOf[store.Header]()

// sameValues is a condition for the other reservations that equal a header in some columns, if Espejo writes them all.
func sameValues(columns []string, header *store.Header) (condition string, args []any, known bool) {
	condition, args = "idReservacion <> ?", []any{header.ID}
	for _, name := range columns {
		at := slices.IndexFunc(headers.Columns, func(c database.Column[store.Header]) bool { return strings.EqualFold(c.DBName, name) })
		if at < 0 {
			return "", nil, false
		}
		column := headers.Columns[at]
		condition, args = condition+" AND "+headers.Table+"."+column.DBName+" = ?", append(args, column.Of(header).Interface())
	}
	return condition, args, true
}

// uniqueIndexes gives the columns of each unique index of rsv_reservacion. An expression has no name.
func uniqueIndexes(q *database.Tx) (indexes [][]string, err error) {
	query := `SELECT INDEX_NAME, COLUMN_NAME FROM information_schema.STATISTICS
		WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = 'rsv_reservacion' AND NON_UNIQUE = 0 ORDER BY INDEX_NAME, SEQ_IN_INDEX`
	if q.SQLite() {
		query = `SELECT i.name, c.name FROM pragma_index_list('rsv_reservacion') i, pragma_index_info(i.name) c
			WHERE i."unique" AND NOT i.partial ORDER BY i.name, c.seqno`
	}
	var index, column, last string
	err = database.Each(q, query, nil, []any{&index, &column}, func() {
		if index != last {
			indexes, last = append(indexes, nil), index
		}
		indexes[len(indexes)-1] = append(indexes[len(indexes)-1], column)
	})
	if err != nil {
		return nil, fmt.Errorf("read the unique indexes: %w", err)
	}
	return indexes, nil
}

func rowWait(kind string, r store.Reservation, indexes [][]string) Wait {
	digest := fnv.New64a()
	fmt.Fprint(digest, r.Header, r.MemberNumber, indexes)
	return Wait(fmt.Sprintf("%s %d %x", kind, r.ID, digest.Sum64()))
}
