package outbox

import (
	"database/sql"
	"math"

	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/reservaciones/internal/payload"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// verdict is the private system's answer to a mark.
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
}

type reader = payload.Reader

var verdictShape = payload.Shape[verdict]{Table: portal.Marks, Fields: []payload.Field[verdict]{
	{Name: "idReplicacion", Read: func(r *reader, v *verdict) { v.markID = r.ID() }},
	{Name: "idReservacion", Read: func(r *reader, v *verdict) { v.reservationID = r.ID() }},
	{Name: "estado", Read: func(r *reader, v *verdict) { v.word = r.OneOf("OK", "SIN_CUPO", "ERROR") }},
	{Name: "mensaje", Optional: true, Table: portal.Marks, Column: "replicacionMensaje", Read: func(r *reader, v *verdict) { v.message = r.Text() }},
	{
		Name: "idReservacionRemoto", Optional: true, Table: portal.Reservations, Column: "idReservacionPrivado",
		Read: func(r *reader, v *verdict) { v.pointer = store.Pointer(r.OptionalInteger(1).Int64) },
	},
	{
		Name: "reservacionNoRemoto", Optional: true, Table: portal.Reservations, Column: "reservacionNoPrivado",
		Read: func(r *reader, v *verdict) { v.number = r.OptionalInteger(0) },
	},
	{Name: "tiposSinCupo", Optional: true, Table: portal.Rooms, Column: "idTipoHabitacion", Read: func(r *reader, v *verdict) {
		v.fullTypes = payload.List(r, math.MaxInt, func(r *reader, id *int) { *id = r.ID() })
	}},
	{Name: "mapeo", Optional: true, Read: func(r *reader, v *verdict) {
		if v.mapped {
			payload.Object(r, &mappingShape, v)
		} else {
			r.Skip()
		}
	}},
}}

var mappingShape = payload.Shape[verdict]{Fields: []payload.Field[verdict]{
	{Name: "habitaciones", Optional: true, Read: func(r *reader, v *verdict) { v.mapping = readLinks(r, roomLinks) }},
}}

var (
	packageLinks = linkShape(portal.RoomPackages, "idReservacionHabitacionPaquete")
	extraLinks   = linkShape(portal.RoomExtras, "idReservacionHabitacionExtra")
	roomLinks    = linkShape(portal.Rooms, "idReservacionHabitacion",
		payload.Field[link]{Name: "paquetes", Optional: true, Read: func(r *reader, l *link) { l.packages = readLinks(r, packageLinks) }},
		payload.Field[link]{Name: "extras", Optional: true, Read: func(r *reader, l *link) { l.extras = readLinks(r, extraLinks) }},
	)
)

func linkShape(table, idColumn string, lists ...payload.Field[link]) *payload.Shape[link] {
	return &payload.Shape[link]{Fields: append(lists,
		payload.Field[link]{Name: "portal", Table: table, Column: idColumn, Read: func(r *reader, l *link) { l.id = r.ID() }},
		payload.Field[link]{Name: "privado", Table: table, Column: idColumn + "Privado", Read: func(r *reader, l *link) { l.pointer = store.Pointer(r.ID()) }},
	)}
}

func readLinks(r *reader, shape *payload.Shape[link]) []link {
	return payload.List(r, math.MaxInt, func(r *reader, l *link) { payload.Object(r, shape, l) })
}
