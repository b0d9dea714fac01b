package inbound

import (
	"math"
	"strconv"

	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/reservaciones/internal/payload"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

const maxRooms = 500

// snapshot is a reservation as the private system sends it. It has pointers and no ids.
// A room's nil list of packages or extras means that the list was not sent.
type snapshot = store.Reservation

type reader = payload.Reader

var snapshotShape = payload.Shape[snapshot]{Table: portal.Reservations, Fields: []payload.Field[snapshot]{
	{Name: "idReservacionPrivado", Read: func(r *reader, s *snapshot) { s.Pointer = store.Pointer(r.ID()) }},
	{Name: "replicaVersion", Table: portal.Reservations, Column: "reservacionVersionReplica", Read: func(r *reader, s *snapshot) { s.Version = r.ID() }},
	{Name: "reservacionHashReplica", Read: func(r *reader, s *snapshot) { s.Hash = r.Hash() }},
	{Name: "reservacion", Members: headerShape.Describe(), Read: func(r *reader, s *snapshot) {
		payload.Object(r, &headerShape, s)
		r.Ordered(s.Arrival, s.Departure, "reservacionFechaSalida")
	}},
	{Name: "habitaciones", List: true, Members: roomShape.Describe(), Read: func(r *reader, s *snapshot) {
		s.Rooms = payload.List(r, maxRooms, readRoom)
		refuseRepeats(r, s.Rooms, roomPointer, "idReservacionHabitacionPrivado")
	}},
}}

var headerShape = payload.Shape[snapshot]{Table: portal.Reservations, Fields: []payload.Field[snapshot]{
	{Name: "reservacionEstado", Read: func(r *reader, s *snapshot) { s.State = r.Enum() }},
	{Name: "reservacionTipo", Read: func(r *reader, s *snapshot) { s.Kind = r.Enum() }},
	{Name: "membresiaNo", Table: portal.Members, Column: "membresiaNo", Read: func(r *reader, s *snapshot) { s.MemberNumber = r.Key() }},
	{
		Name: "reservacionNo", Optional: true, Table: portal.Reservations, Column: "reservacionNoPrivado",
		Read: func(r *reader, s *snapshot) { s.Number = r.OptionalInteger(0) },
	},
	{Name: "reservacionFechaLlegada", Read: func(r *reader, s *snapshot) { s.Arrival = r.Date() }},
	{Name: "reservacionFechaSalida", Read: func(r *reader, s *snapshot) { s.Departure = r.Date() }},
	{Name: "reservacionImporte", Read: func(r *reader, s *snapshot) { s.Amount = r.Amount() }},
	{Name: "reservacionNoHabitaciones", Read: func(r *reader, s *snapshot) { s.RoomCount = r.Count() }},
	{Name: "reservacionNotas", Optional: true, Read: func(r *reader, s *snapshot) { s.Notes = r.Text() }},
	{Name: "beneficiarioNombreCompleto", Optional: true, Read: func(r *reader, s *snapshot) { s.Beneficiary = r.Text() }},
}, Ignored: []string{"reservacionRecibo", "reservacionEstadoTransferencia", "idBeneficiario"}}

var roomShape = payload.Shape[store.Room]{Table: portal.Rooms, Fields: []payload.Field[store.Room]{
	{Name: "idReservacionHabitacionPrivado", Read: func(r *reader, h *store.Room) { h.Pointer = store.Pointer(r.ID()) }},
	{Name: "idTipoHabitacion", Read: func(r *reader, h *store.Room) { h.TypeID = r.ID() }},
	{Name: "reservacionHabitacionEstado", Read: func(r *reader, h *store.Room) { h.State = r.Enum() }},
	{Name: "reservacionHabitacionTipo", Read: func(r *reader, h *store.Room) { h.Kind = r.Enum() }},
	{Name: "reservacionHabitacionFechaLlegada", Read: func(r *reader, h *store.Room) { h.Arrival = r.DateTime() }},
	{Name: "reservacionHabitacionFechaSalida", Read: func(r *reader, h *store.Room) { h.Departure = r.DateTime() }},
	{Name: "reservacionHabitacionNoAdultos", Read: func(r *reader, h *store.Room) { h.Adults = r.Count() }},
	{Name: "reservacionHabitacionNoMenores", Read: func(r *reader, h *store.Room) { h.Children = r.Count() }},
	{Name: "reservacionHabitacionCantidad", Read: func(r *reader, h *store.Room) { h.Quantity = r.Count() }},
	{Name: "reservacionHabitacionImporte", Read: func(r *reader, h *store.Room) { h.Amount = r.Amount() }},
	{Name: "reservacionHabitacionNotas", Optional: true, Read: func(r *reader, h *store.Room) { h.Notes = r.Text() }},
	{Name: "paquetes", Optional: true, List: true, Members: packageShape.Describe(), Read: func(r *reader, h *store.Room) {
		h.Packages = payload.List(r, math.MaxInt, readPackage)
		refuseRepeats(r, h.Packages, packagePointer, "idReservacionHabitacionPaquetePrivado")
	}},
	{Name: "extras", Optional: true, List: true, Members: extraShape.Describe(), Read: func(r *reader, h *store.Room) {
		h.Extras = payload.List(r, math.MaxInt, readExtra)
		refuseRepeats(r, h.Extras, extraPointer, "idReservacionHabitacionExtraPrivado")
	}},
}, Ignored: []string{"idPaquete", "idBeneficiario"}}

var packageShape = payload.Shape[store.Package]{Table: portal.RoomPackages, Fields: []payload.Field[store.Package]{
	{Name: "idReservacionHabitacionPaquetePrivado", Read: func(r *reader, p *store.Package) { p.Pointer = store.Pointer(r.ID()) }},
	{Name: "idPaquete", Read: func(r *reader, p *store.Package) { p.PackageID = r.ID() }},
	{Name: "fechaLlegada", Read: func(r *reader, p *store.Package) { p.Arrival = r.DateTime() }},
	{Name: "fechaSalida", Read: func(r *reader, p *store.Package) { p.Departure = r.DateTime() }},
	{Name: "importeHabitacionPaquete", Read: func(r *reader, p *store.Package) { p.Amount = r.Amount() }},
	{Name: "reservacionHabitacionPaqueteEstado", Read: func(r *reader, p *store.Package) { p.State = r.Enum() }},
}}

var extraShape = payload.Shape[store.Extra]{Table: portal.RoomExtras, Fields: []payload.Field[store.Extra]{
	{Name: "idReservacionHabitacionExtraPrivado", Read: func(r *reader, e *store.Extra) { e.Pointer = store.Pointer(r.ID()) }},
	{Name: "idExtra", Read: func(r *reader, e *store.Extra) { e.ExtraID = r.ID() }},
	{Name: "reservacionHabitacionExtraCantidad", Read: func(r *reader, e *store.Extra) { e.Quantity = r.Count() }},
	{Name: "reservacionHabitacionExtraImporte", Read: func(r *reader, e *store.Extra) { e.Amount = r.Amount() }},
	{Name: "reservacionHabitacionExtraFechaInicio", Read: func(r *reader, e *store.Extra) { e.Start = r.Date() }},
	{Name: "reservacionHabitacionExtraFechaFin", Read: func(r *reader, e *store.Extra) { e.End = r.Date() }},
	{Name: "reservacionHabitacionExtraNoDias", Read: func(r *reader, e *store.Extra) { e.Days = r.Count() }},
	{Name: "reservacionHabitacionExtraTipoPersona", Read: func(r *reader, e *store.Extra) { e.Person = r.Enum() }},
}}

func readRoom(r *reader, room *store.Room) {
	payload.Object(r, &roomShape, room)
	r.Ordered(room.Arrival, room.Departure, "reservacionHabitacionFechaSalida")
}

func readPackage(r *reader, p *store.Package) {
	payload.Object(r, &packageShape, p)
	r.Ordered(p.Arrival, p.Departure, "fechaSalida")
}

func readExtra(r *reader, e *store.Extra) {
	payload.Object(r, &extraShape, e)
	r.Ordered(e.Start, e.End, "reservacionHabitacionExtraFechaFin")
}

func roomPointer(room *store.Room) store.Pointer    { return room.Pointer }
func packagePointer(p *store.Package) store.Pointer { return p.Pointer }
func extraPointer(e *store.Extra) store.Pointer     { return e.Pointer }

func refuseRepeats[Row any](r *reader, rows []Row, pointerOf func(*Row) store.Pointer, field string) {
	seen := map[store.Pointer]bool{}
	for i := range rows {
		pointer := pointerOf(&rows[i])
		if seen[pointer] {
			r.FailAt(strconv.Itoa(i)+"."+field, "Se repite en su lista.")
		}
		seen[pointer] = pointer != 0 // a bad pointer is already a fault
	}
}
