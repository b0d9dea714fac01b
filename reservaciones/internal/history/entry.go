// Package history records what happens to each reservation, in the transaction that makes it happen,
// and reads it back: as one reservation's story, or as a feed of events.
package history

import (
	"database/sql"
	"fmt"
	"os/user"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// Kind is an entry's tipo.
type Kind string

// The kinds of entry.
const (
	Received  Kind = "recibida"
	Changed   Kind = "cambiada"
	Repaired  Kind = "reparada"
	Refused   Kind = "rehusada"
	Sold      Kind = "vendida"
	Delivered Kind = "entregada"
	Verdict   Kind = "veredicto"
	Payment   Kind = "pago"
	Cancelled Kind = "cancelada"
	Operated  Kind = "operador"
	Expired   Kind = "vencida"
	Requested Kind = "solicitud"
)

// Actor is who made a change. A caller of the member API goes by the name of its integration.
type Actor string

// The actors that have no name of their own.
const (
	FrontDesk Actor = "recepcion"
	Espejo    Actor = "espejo"
)

// Operator is a person at a command or the console, whose name may be unknown.
func Operator(name string) Actor {
	if name == "" {
		return "operador"
	}
	return Actor("operador:" + name)
}

// Shell is the operator who runs this process.
func Shell() Actor {
	account, err := user.Current()
	if err != nil {
		return Operator("")
	}
	return Operator(account.Username)
}

// Numbers are those that a reservation has once a change is made. Zero is none.
type Numbers struct {
	ID      int
	Pointer store.Pointer
	Folio   sql.NullInt64
	// MemberID gives the member's number to readers if Member is empty.
	MemberID int
	Member   string
}

// Of gives a header's numbers. member may be empty.
func Of(header store.Header, member string) Numbers {
	return Numbers{ID: header.ID, Pointer: header.Pointer, Folio: header.Number, MemberID: header.MemberID, Member: member}
}

var numbered = database.ModelOf[store.Header]("ID", "MemberID", "Pointer", "Number")

// Locate reads the numbers of reservations, for a caller that has only their ids. One that is gone has only its id.
func Locate(tx *database.Tx, ids ...int) (map[int]Numbers, error) {
	var headers []store.Header
	if err := numbered.Query(tx.DB).Where("idReservacion IN " + database.List(ids)).Find(&headers).Error; err != nil {
		return nil, fmt.Errorf("read the reservations' numbers: %w", err)
	}
	found := make(map[int]Numbers, len(ids))
	for _, id := range ids {
		found[id] = Numbers{ID: id}
	}
	for _, header := range headers {
		found[header.ID] = Of(header, "")
	}
	return found, nil
}

// Entry is one thing that happened to a reservation.
type Entry struct {
	Kind  Kind
	Actor Actor
	Numbers
	// Reason is a refusal's motivo, or why somebody acted.
	Reason  string
	Changes Changes
}

// LastEntry gives the id of the newest entry under a portal id, or 0.
func LastEntry(tx *database.Tx, id int) (entry int, err error) {
	if err := tx.Model(&row{}).Select("COALESCE(MAX(id), 0)").Where("idReservacion = ?", id).Scan(&entry).Error; err != nil {
		return 0, fmt.Errorf("read the history: %w", err)
	}
	return entry, nil
}

// Later is SQL for whether a portal id has an entry after a given one that meets a condition on the alias later.
func Later(id, entry, condition string) string {
	return "EXISTS (SELECT 1 FROM espejo_historial later WHERE later.idReservacion = " + id + " AND later.id > " + entry + " AND " + condition + ")"
}
