// Package requests keeps members' requests to cancel or change a reservation. The front desk has no route
// for them, so each goes to a person as an incident, and is closed when the reservation shows that it was granted.
package requests

import (
	"cmp"
	"fmt"
	"time"

	"gorm.io/gorm"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/money"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
)

// What a member may ask.
const (
	Cancel = "CANCELAR"
	Change = "CAMBIAR"
)

// The states of a request. A replaced one is never the latest, so members do not see that state.
const (
	Open     = "ABIERTA"
	Attended = "ATENDIDA"
	Denied   = "DENEGADA"
	Replaced = "REEMPLAZADA"
)

// Summary is a request as its member sees it.
type Summary struct {
	ID        int     `gorm:"column:id;primaryKey" json:"id"`
	Kind      string  `gorm:"column:tipo" json:"tipo"`
	State     string  `gorm:"column:estado" json:"estado"`
	Reason    *string `gorm:"column:motivo" json:"motivo"`
	Arrival   *string `gorm:"column:llegada" json:"llegada"`
	Departure *string `gorm:"column:salida" json:"salida"`
}

// Prospect is what a change's dates would cost, and whether they have room. Either is nil if it cannot be known.
type Prospect struct {
	Amount *money.Cents `gorm:"column:importe" json:"-"`
	Room   *bool        `gorm:"column:cupo" json:"-"`
}

// Request is a row of espejo_solicitudes.
type Request struct {
	Summary
	ReservationID int           `gorm:"column:idReservacion" json:"idReservacion"`
	Notes         *string       `gorm:"column:notas" json:"notas"`
	Actor         history.Actor `gorm:"column:actor" json:"actor"`
	At            time.Time     `gorm:"-" json:"fecha"`

	// Prospect is as it stood when the request was made.
	Prospect
	// SameDates is set if the reservation already had the dates, so that only a person can answer.
	SameDates bool `gorm:"column:mismasFechas" json:"-"`

	MemberID int    `gorm:"column:idMembresia" json:"-"`
	EntryID  int    `gorm:"column:idHistorial" json:"-"`
	OpenedAt int64  `gorm:"column:fecha" json:"-"`
	ClosedAt *int64 `gorm:"column:fechaCierre" json:"-"`
	OpenFor  *int   `gorm:"column:abierta" json:"-"`

	// How its reservation stands, as read gives it. All are empty if that is gone.
	Folio        *int64 `gorm:"column:folio;->" json:"reservacionNo"`
	Member       string `gorm:"column:socio;->" json:"membresiaNo"`
	NowState     string `gorm:"column:estadoActual;->" json:"-"`
	NowArrival   string `gorm:"column:llegadaActual;->" json:"-"`
	NowDeparture string `gorm:"column:salidaActual;->" json:"-"`
}

// TableName implements schema.Tabler.
func (Request) TableName() string { return "espejo_solicitudes" }

const isOpen = "s.abierta IS NOT NULL"

// withReservation joins a request's reservation, unless its id has come to name another: one that Espejo
// made later, or one that is now another member's.
var withReservation = "LEFT JOIN rsv_reservacion r ON r.idReservacion = s.idReservacion AND NOT " +
	history.Later("s.idReservacion", "s.idHistorial", "later.alta = 1") + " AND r.idMembresia = s.idMembresia"

// read returns, oldest first, the requests that a query chooses by the alias s.
func read(query *gorm.DB) (found []Request, err error) {
	err = query.Table("espejo_solicitudes s").
		Select(`s.*, r.reservacionNoPrivado AS folio, m.membresiaNo AS socio, r.reservacionEstado AS estadoActual,
			r.reservacionFechaLlegada AS llegadaActual, r.reservacionFechaSalida AS salidaActual`).
		Joins(withReservation).Joins("LEFT JOIN wd_membresia m ON m.idMembresia = r.idMembresia").Order("s.id").Find(&found).Error
	if err != nil {
		return nil, fmt.Errorf("read requests: %w", err)
	}
	return found, nil
}

func (r Request) gone() bool { return r.NowState == "" }

// Latest gives the last request of each reservation that has one, in one statement.
func Latest(tx *database.Tx, ids ...int) (map[int]*Summary, error) {
	found, err := read(tx.Where("s.idReservacion IN "+database.List(ids)+" AND s.estado <> ? AND r.idReservacion IS NOT NULL", Replaced))
	latest := map[int]*Summary{}
	for _, request := range found {
		latest[request.ReservationID] = &request.Summary
	}
	return latest, err
}

// Of gives a reservation's requests, oldest first, dated in zone.
func Of(tx *database.Tx, zone *time.Location, id int) ([]Request, error) {
	return dated(tx.Where("s.idReservacion = ? AND r.idReservacion IS NOT NULL", id), zone)
}

// List gives the open requests, or all that are kept, oldest first and dated in zone.
func List(tx *database.Tx, zone *time.Location, all bool) ([]Request, error) {
	if all {
		return dated(tx.DB, zone)
	}
	return dated(tx.Where(isOpen), zone)
}

// OpenOne gives a request if it is open and its reservation exists. Otherwise its ID is 0.
func OpenOne(tx *database.Tx, zone *time.Location, id int) (Request, error) {
	found, err := dated(tx.Where("s.id = ? AND r.idReservacion IS NOT NULL AND "+isOpen, id), zone)
	if len(found) == 0 {
		return Request{}, err
	}
	return found[0], nil
}

func dated(query *gorm.DB, zone *time.Location) ([]Request, error) {
	found, err := read(query)
	for i := range found {
		found[i].At = history.Time(found[i].OpenedAt, zone)
	}
	return found, err
}

// optional makes empty text null.
func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func orEmpty(text *string) string { return *cmp.Or(text, new(string)) }
