package outbox

import (
	"database/sql"
	"math"
	"slices"

	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/reservaciones/internal/payload"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// verdict is the front desk's answer to a mark.
type verdict struct {
	markID, reservationID int
	word                  string // OK, SIN_CUPO or ERROR
	message               sql.NullString
	pointer               store.Pointer
	number                sql.NullInt64
	fullTypes             []int
	// mapping is read only if mapped is set beforehand.
	mapping []link
	mapped  bool
}

// closesAs gives the state in which each verdict leaves its mark.
var closesAs = map[string]string{"OK": Replicated, "SIN_CUPO": NoRooms, "ERROR": Failed}

// link is an entry of mapeo: a row's id in each system.
type link struct {
	id               int
	pointer          store.Pointer
	packages, extras []link
	// fault is the path of what could not be read in the entry, which is then skipped.
	fault string
}

type reader = payload.Reader

var verdictShape = payload.Shape[verdict]{Table: portal.Marks, Check: forgiveOptional, Fields: []payload.Field[verdict]{
	{Name: "idReplicacion", Read: func(r *reader, v *verdict) { v.markID = r.ID() }},
	{Name: "idReservacion", Read: func(r *reader, v *verdict) { v.reservationID = r.ID() }},
	{Name: "estado", Column: "replicacionEstado", Read: func(r *reader, v *verdict) { v.word = r.OneOf("OK", "SIN_CUPO", "ERROR") }},
	{Name: "mensaje", Optional: true, Column: "replicacionMensaje", Read: func(r *reader, v *verdict) { v.message = r.Text() }},
	{
		Name: "idReservacionRemoto", Optional: true, Table: portal.Reservations, Column: "idReservacionPrivado",
		Read: func(r *reader, v *verdict) { v.pointer = store.Pointer(r.OptionalInteger(1).Int64) },
	},
	{
		Name: "reservacionNoRemoto", Optional: true, Table: portal.Reservations, Column: "reservacionNoPrivado",
		Read: func(r *reader, v *verdict) { v.number = r.OptionalInteger(0) },
	},
	{Name: "tiposSinCupo", Optional: true, Table: portal.Rooms, Column: "idTipoHabitacion", Read: func(r *reader, v *verdict) {
		ids := payload.List(r, math.MaxInt, func(r *reader, id *int) {
			*id = r.ID()
			r.Forgive()
		})
		if r.Forgive() == "" {
			v.fullTypes = slices.DeleteFunc(ids, func(id int) bool { return id == 0 })
		}
	}},
	{Name: "mapeo", Optional: true, Members: mappingShape.Describe(), Read: func(r *reader, v *verdict) {
		if v.mapped {
			payload.Object(r, &mappingShape, v)
		} else {
			r.Skip()
		}
	}},
}}

// forgiveOptional lets a verdict stand without what it does not need, since a refused one comes back
// for ever. An OK needs its remote id and number to be right: it cannot be given others later.
func forgiveOptional(r *reader, v *verdict) {
	r.ForgiveAt("mensaje")
	r.ForgiveAt("tiposSinCupo")
	if fault := r.ForgiveAt("mapeo"); fault != "" && v.mapped {
		v.mapping = append(v.mapping, link{fault: fault})
	}
	if state := closesAs[v.word]; state == NoRooms || state == Failed {
		r.ForgiveAt("idReservacionRemoto")
		r.ForgiveAt("reservacionNoRemoto")
	}
}

var mappingShape = payload.Shape[verdict]{Fields: []payload.Field[verdict]{
	links("habitaciones", portal.Rooms, "idReservacionHabitacion", func(v *verdict) *[]link { return &v.mapping },
		links("paquetes", portal.RoomPackages, "idReservacionHabitacionPaquete", func(l *link) *[]link { return &l.packages }),
		links("extras", portal.RoomExtras, "idReservacionHabitacionExtra", func(l *link) *[]link { return &l.extras })),
}}

// links is a list of mapeo, for the rows of one table.
func links[Parent any](name, table, idColumn string, list func(*Parent) *[]link, inner ...payload.Field[link]) payload.Field[Parent] {
	shape := payload.Shape[link]{Table: table, Fields: append([]payload.Field[link]{
		{Name: "portal", Column: idColumn, Read: func(r *reader, l *link) { l.id = r.ID() }},
		{Name: "privado", Column: idColumn + "Privado", Read: func(r *reader, l *link) { l.pointer = store.Pointer(r.ID()) }},
	}, inner...)}
	return payload.Field[Parent]{Name: name, Optional: true, List: true, Members: shape.Describe(), Read: func(r *reader, parent *Parent) {
		*list(parent) = payload.List(r, math.MaxInt, func(r *reader, l *link) {
			payload.Object(r, &shape, l)
			l.fault = r.Forgive()
		})
		if fault := r.Forgive(); fault != "" {
			*list(parent) = []link{{fault: fault}}
		}
	}}
}
