package inbound

import (
	"math"
	"reflect"
	"time"

	"gorm.io/gorm/schema"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/reservaciones/internal/payload"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

const maxRooms = 500

// snapshot is a reservation as the front desk sends it. It has pointers and no ids.
// A room's nil list of packages or extras means that the list was not sent.
type snapshot struct {
	store.Reservation
	// folioSent is set if reservacionNo came, even as null.
	folioSent bool
	// restored says that the front desk was restored, so that any change undoes a later one.
	restored bool
}

type reader = payload.Reader

var snapshotShape = payload.Shape[snapshot]{Table: portal.Reservations, Fields: []payload.Field[snapshot]{
	{Name: "idReservacionPrivado", Read: func(r *reader, s *snapshot) { s.Pointer = store.Pointer(r.ID()) }},
	{Name: "replicaVersion", Column: "reservacionVersionReplica", Read: func(r *reader, s *snapshot) { s.Version = r.ID() }},
	{Name: "reservacionHashReplica", Read: func(r *reader, s *snapshot) { s.Hash = r.Hash() }},
	{Name: "restaurada", Optional: true, Column: "reservacionVersionReplica", Read: func(r *reader, s *snapshot) { s.restored = r.Count() > 0 }},
	{Name: "reservacion", Members: headerShape.Describe(), Read: func(r *reader, s *snapshot) { payload.Object(r, &headerShape, s) }},
	{Name: "habitaciones", List: true, Members: roomShape.Describe(), Read: func(r *reader, s *snapshot) {
		s.Rooms = readRows(r, maxRooms, &roomShape, roomPointer)
	}},
}}

var headerShape = shapeOf([]string{"reservacionRecibo", "reservacionEstadoTransferencia", "idBeneficiario"}, []payload.Field[snapshot]{
	{Name: "membresiaNo", Table: portal.Members, Read: func(r *reader, s *snapshot) { s.MemberNumber = r.Key() }},
	{
		Name: "reservacionNo", Optional: true, Column: "reservacionNoPrivado", Null: func(s *snapshot) { s.folioSent = true },
		Read: func(r *reader, s *snapshot) { s.Number, s.folioSent = r.OptionalInteger(0), true },
	},
}, func(r *reader, s *snapshot) { r.Ordered(s.Arrival, s.Departure, "reservacionFechaSalida") })

var roomShape = shapeOf([]string{"idPaquete", "idBeneficiario"}, []payload.Field[store.Room]{
	{Name: "idReservacionHabitacionPrivado", Read: func(r *reader, h *store.Room) { h.Pointer = store.Pointer(r.ID()) }},
	{Name: "paquetes", Optional: true, List: true, Members: packageShape.Describe(), Read: func(r *reader, h *store.Room) {
		h.Packages = readRows(r, math.MaxInt, &packageShape, packagePointer)
	}},
	{Name: "extras", Optional: true, List: true, Members: extraShape.Describe(), Read: func(r *reader, h *store.Room) {
		h.Extras = readRows(r, math.MaxInt, &extraShape, extraPointer)
	}},
}, func(r *reader, h *store.Room) { r.Ordered(h.Arrival, h.Departure, "reservacionHabitacionFechaSalida") })

var packageShape = shapeOf(nil, []payload.Field[store.Package]{
	{Name: "idReservacionHabitacionPaquetePrivado", Read: func(r *reader, p *store.Package) { p.Pointer = store.Pointer(r.ID()) }},
}, func(r *reader, p *store.Package) { r.Ordered(p.Arrival, p.Departure, "fechaSalida") })

var extraShape = shapeOf(nil, []payload.Field[store.Extra]{
	{Name: "idReservacionHabitacionExtraPrivado", Read: func(r *reader, e *store.Extra) { e.Pointer = store.Pointer(r.ID()) }},
}, func(r *reader, e *store.Extra) { r.Ordered(e.Start, e.End, "reservacionHabitacionExtraFechaFin") })

// Check makes check 0 alone.
func Check(body []byte, limits portal.Limits, zone *time.Location) error {
	return payload.Read(body, &snapshotShape, new(snapshot), limits, zone)
}

// shapeOf is some fields of entrante's own, and then those of Row that have a wire tag.
func shapeOf[Row schema.Tabler](ignored []string, fields []payload.Field[Row], check func(*reader, *Row)) payload.Shape[Row] {
	for _, column := range store.WireColumns[Row]() {
		kind := column.Tag.Get("wire")
		read := map[string]func(*reader, *Row){
			"id": into(column, (*reader).ID), "count": into(column, (*reader).Count), "amount": into(column, (*reader).Amount),
			"date": into(column, (*reader).Date), "datetime": into(column, (*reader).DateTime),
			"enum": into(column, (*reader).Enum), "text": into(column, (*reader).Text),
		}[kind]
		if read == nil {
			panic("inbound: the field of " + column.DBName + " cannot hold a value of the kind " + kind)
		}
		fields = append(fields, payload.Field[Row]{Name: column.DBName, Optional: kind == "text" || column.Tag.Get("absent") == "zero", Read: read})
	}
	return payload.Shape[Row]{Table: (*new(Row)).TableName(), Fields: fields, Ignored: ignored, Check: check}
}

// into stores what read gives in a column's field. It is nil if that field is of another type.
func into[Row, Value any](column database.Column[Row], read func(*reader) Value) func(*reader, *Row) {
	if column.FieldType != reflect.TypeFor[Value]() {
		return nil
	}
	return func(r *reader, row *Row) { *column.Of(row).Addr().Interface().(*Value) = read(r) }
}

func roomPointer(room *store.Room) store.Pointer    { return room.Pointer }
func packagePointer(p *store.Package) store.Pointer { return p.Pointer }
func extraPointer(e *store.Extra) store.Pointer     { return e.Pointer }

// readRows reads a list of detail, whose shape has the pointer first.
func readRows[Row any](r *reader, most int, shape *payload.Shape[Row], pointerOf func(*Row) store.Pointer) []Row {
	seen := map[store.Pointer]bool{}
	return payload.List(r, most, func(r *reader, row *Row) {
		payload.Object(r, shape, row)
		pointer := pointerOf(row)
		if seen[pointer] {
			r.FailAt(shape.Fields[0].Name, "Se repite en su lista.")
		}
		seen[pointer] = pointer != 0 // a bad pointer is already a fault
	})
}
