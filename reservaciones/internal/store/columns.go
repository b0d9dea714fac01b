package store

import (
	"database/sql"

	"github.com/espejo-replica/espejo/internal/money"
	"github.com/espejo-replica/espejo/internal/portal"
)

var headers = newTable(portal.Reservations, "idReservacion", func(h *Header) *int { return &h.ID },
	field("idMembresia", func(h *Header) *int { return &h.MemberID }),
	field("reservacionEstado", func(h *Header) *string { return &h.State }),
	field("reservacionTipo", func(h *Header) *string { return &h.Kind }),
	field("reservacionFechaLlegada", func(h *Header) *string { return &h.Arrival }),
	field("reservacionFechaSalida", func(h *Header) *string { return &h.Departure }),
	field("reservacionImporte", func(h *Header) *money.Cents { return &h.Amount }),
	field("reservacionNoHabitaciones", func(h *Header) *int { return &h.RoomCount }),
	field("reservacionNotas", func(h *Header) *sql.NullString { return &h.Notes }),
	field("beneficiarioNombreCompleto", func(h *Header) *sql.NullString { return &h.Beneficiary }),
	field("idReservacionPrivado", func(h *Header) *Pointer { return &h.Pointer }),
	field("reservacionNoPrivado", func(h *Header) *sql.NullInt64 { return &h.Number }),
	field("reservacionMaestro", func(h *Header) *string { return &h.Master }),
	field("reservacionVersionReplica", func(h *Header) *int { return &h.Version }),
	field("reservacionHashReplica", func(h *Header) *sql.NullString { return &h.Hash }),
	field("reservacionFechaReplica", func(h *Header) *sql.NullString { return &h.AppliedAt }),
)

var rooms = newTable(portal.Rooms, "idReservacionHabitacion", func(r *Room) *int { return &r.ID },
	field("idReservacion", func(r *Room) *int { return &r.ReservationID }),
	field("idReservacionHabitacionPrivado", func(r *Room) *Pointer { return &r.Pointer }),
	field("idTipoHabitacion", func(r *Room) *int { return &r.TypeID }),
	field("reservacionHabitacionEstado", func(r *Room) *string { return &r.State }),
	field("reservacionHabitacionTipo", func(r *Room) *string { return &r.Kind }),
	field("reservacionHabitacionFechaLlegada", func(r *Room) *string { return &r.Arrival }),
	field("reservacionHabitacionFechaSalida", func(r *Room) *string { return &r.Departure }),
	field("reservacionHabitacionNoAdultos", func(r *Room) *int { return &r.Adults }),
	field("reservacionHabitacionNoMenores", func(r *Room) *int { return &r.Children }),
	field("reservacionHabitacionCantidad", func(r *Room) *int { return &r.Quantity }),
	field("reservacionHabitacionImporte", func(r *Room) *money.Cents { return &r.Amount }),
	field("reservacionHabitacionNotas", func(r *Room) *sql.NullString { return &r.Notes }),
)

var packages = newTable(portal.RoomPackages, "idReservacionHabitacionPaquete", func(p *Package) *int { return &p.ID },
	field("idReservacionHabitacion", func(p *Package) *int { return &p.RoomID }),
	field("idReservacionHabitacionPaquetePrivado", func(p *Package) *Pointer { return &p.Pointer }),
	field("idPaquete", func(p *Package) *int { return &p.PackageID }),
	field("fechaLlegada", func(p *Package) *string { return &p.Arrival }),
	field("fechaSalida", func(p *Package) *string { return &p.Departure }),
	field("importeHabitacionPaquete", func(p *Package) *money.Cents { return &p.Amount }),
	field("reservacionHabitacionPaqueteEstado", func(p *Package) *string { return &p.State }),
)

var extras = newTable(portal.RoomExtras, "idReservacionHabitacionExtra", func(e *Extra) *int { return &e.ID },
	field("idReservacionHabitacion", func(e *Extra) *int { return &e.RoomID }),
	field("idReservacionHabitacionExtraPrivado", func(e *Extra) *Pointer { return &e.Pointer }),
	field("idExtra", func(e *Extra) *int { return &e.ExtraID }),
	field("reservacionHabitacionExtraCantidad", func(e *Extra) *int { return &e.Quantity }),
	field("reservacionHabitacionExtraImporte", func(e *Extra) *money.Cents { return &e.Amount }),
	field("reservacionHabitacionExtraFechaInicio", func(e *Extra) *string { return &e.Start }),
	field("reservacionHabitacionExtraFechaFin", func(e *Extra) *string { return &e.End }),
	field("reservacionHabitacionExtraNoDias", func(e *Extra) *int { return &e.Days }),
	field("reservacionHabitacionExtraTipoPersona", func(e *Extra) *string { return &e.Person }),
)
