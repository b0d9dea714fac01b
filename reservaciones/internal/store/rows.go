// Package store reads and writes the portal's reservations with their rooms, packages and extras.
// The number of statements never depends on the number of rows, batches aside.
//
// LockWhole, Load and the writes build their SQL by hand from the gorm models, because
// BenchmarkChannel in package inbound shows that it pays on entrante and on a full poll.
package store

import (
	"database/sql"
	"database/sql/driver"
	"slices"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/money"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/reservaciones/internal/standing"
)

// States of a reservation. Rooms and packages are Active or Cancelled.
const (
	Pending   = standing.StatePending
	Reserved  = standing.StateReserved
	Cancelled = standing.StateCancelled
	Rejected  = standing.StateRejected
	Active    = "Activo"
)

// The two systems that can master a reservation.
const (
	Portal  = "Portal"
	Private = standing.MasterDesk
)

// Facts are those that the header alone gives. A header with no state is of a reservation that is gone.
func (h Header) Facts() standing.Facts { return standing.Facts{State: h.State, Master: h.Master} }

// Stage is where the reservation stands as far as its header tells, which is enough to know whether it has ended.
func (h Header) Stage() standing.Stage { return standing.Of(h.Facts()) }

// Pointer is a row's id in the front desk. Zero is none, and is stored as NULL.
type Pointer int

// Value implements driver.Valuer.
func (p Pointer) Value() (driver.Value, error) {
	return sql.NullInt64{Int64: int64(p), Valid: p != 0}.Value()
}

// Scan implements sql.Scanner.
func (p *Pointer) Scan(column any) error {
	var id sql.NullInt64
	err := id.Scan(column)
	*p = Pointer(id.Int64)
	return err
}

// Reservation is a header with its detail. Dates are wall-clock text: 2027-03-12, 2027-03-12 15:00:00.
//
// A field with a wire tag travels under its column's name in both directions, in entrante and in
// pendientes. The tag is its kind of value, as docs/reservations.md lists them. Only text is optional,
// and a field that is tagged as zero when absent.
type Reservation struct {
	Header
	// MemberNumber is read by Load and never written. It is empty if the member is gone.
	MemberNumber string `gorm:"-"`
	Rooms        []Room `gorm:"-"`
}

// Header is a row of rsv_reservacion.
type Header struct {
	ID          int            `gorm:"column:idReservacion;primaryKey"`
	MemberID    int            `gorm:"column:idMembresia"`
	State       string         `gorm:"column:reservacionEstado" wire:"enum"`
	Kind        string         `gorm:"column:reservacionTipo" wire:"enum"` // Socio or Invitado
	Arrival     string         `gorm:"column:reservacionFechaLlegada" wire:"date"`
	Departure   string         `gorm:"column:reservacionFechaSalida" wire:"date"`
	Amount      money.Cents    `gorm:"column:reservacionImporte" wire:"amount"`
	RoomCount   int            `gorm:"column:reservacionNoHabitaciones" wire:"count"`
	Notes       sql.NullString `gorm:"column:reservacionNotas" wire:"text"`
	Beneficiary sql.NullString `gorm:"column:beneficiarioNombreCompleto" wire:"text"`
	Pointer     Pointer        `gorm:"column:idReservacionPrivado"`
	Number      sql.NullInt64  `gorm:"column:reservacionNoPrivado"`
	Master      string         `gorm:"column:reservacionMaestro"`
	Seal
}

// TableName implements schema.Tabler.
func (Header) TableName() string { return portal.Reservations }

// Seal says which snapshot of the front desk was applied last, and when.
type Seal struct {
	Version   int            `gorm:"column:reservacionVersionReplica"`
	Hash      sql.NullString `gorm:"column:reservacionHashReplica"`
	AppliedAt sql.NullString `gorm:"column:reservacionFechaReplica"` // in APP_TIMEZONE
}

// Room is a row of rsv_reservacionhabitacion, with what hangs from it.
type Room struct {
	ID            int            `gorm:"column:idReservacionHabitacion;primaryKey"`
	ReservationID int            `gorm:"column:idReservacion"`
	Pointer       Pointer        `gorm:"column:idReservacionHabitacionPrivado"`
	TypeID        int            `gorm:"column:idTipoHabitacion" wire:"id"`
	State         string         `gorm:"column:reservacionHabitacionEstado" wire:"enum"`
	Kind          string         `gorm:"column:reservacionHabitacionTipo" wire:"enum"`
	Arrival       string         `gorm:"column:reservacionHabitacionFechaLlegada" wire:"datetime"`
	Departure     string         `gorm:"column:reservacionHabitacionFechaSalida" wire:"datetime"`
	Adults        int            `gorm:"column:reservacionHabitacionNoAdultos" wire:"count"`
	Children      int            `gorm:"column:reservacionHabitacionNoMenores" wire:"count" absent:"zero"`
	Quantity      int            `gorm:"column:reservacionHabitacionCantidad" wire:"count"`
	Amount        money.Cents    `gorm:"column:reservacionHabitacionImporte" wire:"amount"`
	Notes         sql.NullString `gorm:"column:reservacionHabitacionNotas" wire:"text"`
	Packages      []Package      `gorm:"-"`
	Extras        []Extra        `gorm:"-"`
}

// TableName implements schema.Tabler.
func (Room) TableName() string { return portal.Rooms }

// Package is a row of rsv_reservacionhabitacionpaquete.
type Package struct {
	ID        int         `gorm:"column:idReservacionHabitacionPaquete;primaryKey"`
	RoomID    int         `gorm:"column:idReservacionHabitacion"`
	Pointer   Pointer     `gorm:"column:idReservacionHabitacionPaquetePrivado"`
	PackageID int         `gorm:"column:idPaquete" wire:"id"`
	Arrival   string      `gorm:"column:fechaLlegada" wire:"datetime"`
	Departure string      `gorm:"column:fechaSalida" wire:"datetime"`
	Amount    money.Cents `gorm:"column:importeHabitacionPaquete" wire:"amount"`
	State     string      `gorm:"column:reservacionHabitacionPaqueteEstado" wire:"enum"`
}

// TableName implements schema.Tabler.
func (Package) TableName() string { return portal.RoomPackages }

// Extra is a row of rsv_reservacionhabitacionextra.
type Extra struct {
	ID       int         `gorm:"column:idReservacionHabitacionExtra;primaryKey"`
	RoomID   int         `gorm:"column:idReservacionHabitacion"`
	Pointer  Pointer     `gorm:"column:idReservacionHabitacionExtraPrivado"`
	ExtraID  int         `gorm:"column:idExtra" wire:"id"`
	Quantity int         `gorm:"column:reservacionHabitacionExtraCantidad" wire:"count"`
	Amount   money.Cents `gorm:"column:reservacionHabitacionExtraImporte" wire:"amount"`
	Start    string      `gorm:"column:reservacionHabitacionExtraFechaInicio" wire:"date"`
	End      string      `gorm:"column:reservacionHabitacionExtraFechaFin" wire:"date"`
	Days     int         `gorm:"column:reservacionHabitacionExtraNoDias" wire:"count"`
	Person   string      `gorm:"column:reservacionHabitacionExtraTipoPersona" wire:"enum"` // Adulto or Menor
}

// TableName implements schema.Tabler.
func (Extra) TableName() string { return portal.RoomExtras }

// Each model has its primary key first.
var (
	headers  = database.ModelOf[Header]()
	rooms    = database.ModelOf[Room]()
	packages = database.ModelOf[Package]()
	extras   = database.ModelOf[Extra]()
)

func idOf[Row any](model *database.Model[Row], row *Row) int {
	return int(model.Columns[0].Of(row).Int())
}

// WireColumns returns the columns of Row that have a wire tag.
func WireColumns[Row any]() []database.Column[Row] {
	return slices.DeleteFunc(database.ModelOf[Row]().Columns, func(c database.Column[Row]) bool { return c.Tag.Get("wire") == "" })
}
