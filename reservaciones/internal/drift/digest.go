// Package drift notices the reservations that were edited behind Espejo. It keeps a digest of the rows
// that Espejo left, and compares the rows with it.
package drift

import (
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

var (
	headerColumns  = store.WireColumns[store.Header]()
	roomColumns    = store.WireColumns[store.Room]()
	packageColumns = store.WireColumns[store.Package]()
	extraColumns   = store.WireColumns[store.Extra]()
)

// sumOf covers what the front desk sends, and no portal id. The rows of a list are added up, so their order does not count.
// Sums are stored: a change here makes drift of every reservation.
func sumOf(r *store.Reservation) int {
	var rooms int
	for i := range r.Rooms {
		room, detail := &r.Rooms[i], 0
		for n := range room.Packages {
			detail += sumRow(packageColumns, &room.Packages[n], int(room.Packages[n].Pointer))
		}
		for n := range room.Extras {
			detail += sumRow(extraColumns, &room.Extras[n], int(room.Extras[n].Pointer))
		}
		rooms += sumRow(roomColumns, room, int(room.Pointer), detail)
	}
	return sumRow(headerColumns, &r.Header, r.MemberID, int(r.Number.Int64), rooms)
}

// sumRow leaves out what a column's type may add or drop: a date's time, a fraction of a second, and trailing spaces.
func sumRow[Row any](columns []database.Column[Row], row *Row, numbers ...int) int {
	text := make([]byte, 0, 256)
	for _, number := range numbers {
		text = binary.AppendVarint(text, int64(number))
	}
	for _, column := range columns {
		var value string
		switch field := column.Of(row).Addr().Interface().(type) {
		case *string:
			if value = *field; column.Tag.Get("wire") == "date" {
				value = cut(value, time.DateOnly)
			} else if column.Tag.Get("wire") == "datetime" {
				value = cut(value, time.DateTime)
			}
		case *sql.NullString:
			value = strings.TrimRight(field.String, " ")
		default:
			value = strconv.FormatInt(column.Of(row).Int(), 10)
		}
		text = append(binary.AppendVarint(text, int64(len(value))), value...)
	}
	sum := sha256.Sum256(text)
	return int(binary.BigEndian.Uint64(sum[:]) >> 1) //nolint:gosec // 63 bits
}

func cut(value, layout string) string { return value[:min(len(value), len(layout))] }

// dayOf gives 20270315 for 2027-03-15, and 0 for what is no date.
func dayOf(date string) int {
	day, _ := strconv.Atoi(strings.ReplaceAll(cut(date, time.DateOnly), "-", ""))
	return day
}

// none is the version of a digest whose private id was freed, and of a drift that has ended.
const none = -1

// Digest is what Espejo knows of the rows that it left. The zero value knows nothing.
type Digest struct {
	Pointer   store.Pointer `gorm:"column:idReservacionPrivado;primaryKey"`
	Version   int           `gorm:"column:version"`
	Sum       int           `gorm:"column:huella"`
	MemberID  int           `gorm:"column:idMembresia"`
	Departure int           `gorm:"column:salida"`
	// Forgotten is the version that a rewind took away, until the next snapshot.
	Forgotten int `gorm:"column:versionOlvidada"`
}

// TableName implements schema.Tabler.
func (Digest) TableName() string { return "espejo_huellas" }

// Digests is the table's model, for a statement that reads a digest beside other things.
var Digests = database.ModelOf[Digest]()

// Of gives the digest of a reservation with all its detail.
func Of(r *store.Reservation) Digest {
	return Digest{Pointer: r.Pointer, Version: r.Version, Sum: sumOf(r), MemberID: r.MemberID, Departure: dayOf(r.Departure)}
}

// Exists tells whether Espejo left a reservation under the private id.
func (d Digest) Exists() bool { return d.Pointer != 0 && d.Version != none }

// Binds tells whether the rows should match. They need not once PHP has moved them to another version.
func (d Digest) Binds(stored store.Header) bool {
	return d.Exists() && d.Version == stored.Version && stored.Master == store.Private
}

// Broken tells whether a reservation was edited.
func (d Digest) Broken(stored *store.Reservation) bool {
	return d.Binds(stored.Header) && d.Sum != sumOf(stored)
}

// Read gives the digests that some private ids have.
func Read(tx *database.Tx, pointers ...store.Pointer) (map[store.Pointer]Digest, error) {
	rows, err := Digests.AppendRows(nil, tx, "WHERE idReservacionPrivado IN "+database.List(pointers))
	found := make(map[store.Pointer]Digest, len(rows))
	for _, d := range rows {
		found[d.Pointer] = d
	}
	return found, err
}

// Keep stores the digests of locked reservations with the transaction's commit.
func Keep(tx *database.Tx, digests ...Digest) {
	if len(digests) > 0 {
		tx.WithCommit("INSERT" + into(digests) + tx.OnDuplicate("idReservacionPrivado", "version", "huella", "idMembresia", "salida", "versionOlvidada"))
	}
}

func into(digests []Digest) string {
	var rows []byte
	for _, d := range digests {
		rows = fmt.Appendf(rows, ",(%d,%d,%d,%d,%d,%d)", d.Pointer, d.Version, d.Sum, d.MemberID, d.Departure, d.Forgotten)
	}
	return " INTO espejo_huellas (idReservacionPrivado,version,huella,idMembresia,salida,versionOlvidada) VALUES " + string(rows[1:])
}

// Follow keeps the digests in step with what an operator did to locked reservations, each with all its detail.
// One that was edited keeps its sum, so that no command hides an edit. A version that was lowered is remembered.
func Follow(tx *database.Tx, before, after []store.Reservation) error {
	pointers := make([]store.Pointer, len(before))
	for i := range before {
		pointers[i] = before[i].Pointer
	}
	known, err := Read(tx, pointers...)
	if err != nil {
		return err
	}
	var next []Digest
	for i := range before {
		was, is := &before[i], &after[i]
		if was.Pointer != 0 && is.Pointer != was.Pointer {
			next = append(next, Digest{Pointer: was.Pointer, Version: none}) // and not deleted, or a sweep under way could adopt it again
		}
		if is.Pointer == 0 || is.Master != store.Private {
			continue
		}
		last, d := known[was.Pointer], Of(is)
		if last.Broken(was) {
			d.Sum, d.MemberID, d.Departure = last.Sum, last.MemberID, last.Departure
		}
		if d.Forgotten = last.Forgotten; is.Version < was.Version {
			d.Forgotten = max(last.Forgotten, was.Version)
		}
		next = append(next, d)
	}
	Keep(tx, next...)
	return nil
}
