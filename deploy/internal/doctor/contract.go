package doctor

import (
	"net/http"
	"slices"
	"strings"

	"github.com/espejo-replica/espejo/canonicalizer"
	"github.com/espejo-replica/espejo/internal/portal"
)

// route is one of the contract's replication routes.
type route struct {
	method, path string
	signsBody    bool // mode cuerpo
	switchName   string
	payload      []field // of the body, or of a GET's query; nil if the route is unknown
}

// field is one member of a JSON object. Its own members, if it has any, are those of an object or of a list's items.
type field struct {
	name     string
	required bool
	list     bool
	members  []field
}

func required(names string) []field { return plain(names, true) }
func optional(names string) []field { return plain(names, false) }

func plain(names string, required bool) (fields []field) {
	for name := range strings.FieldsSeq(names) {
		fields = append(fields, field{name: name, required: required})
	}
	return fields
}

func object(name string, required bool, members ...[]field) []field {
	return []field{{name, required, false, slices.Concat(members...)}}
}

func list(name string, required bool, members ...[]field) []field {
	return []field{{name, required, true, slices.Concat(members...)}}
}

func routes() []route {
	const (
		get, post  = http.MethodGet, http.MethodPost
		reverse    = "REPLICACION_INVERSA_HABILITADA"
		catalogues = "REPLICACION_CATALOGOS_HABILITADA"
	)
	return []route{
		{get, "/reservaciones/replicacion/pendientes", false, "", optional("wait limit")},
		{post, "/reservaciones/replicacion/veredicto", false, "", verdictFields()},
		{post, "/reservaciones/replicacion/entrante", true, reverse, reservationFields()},
		{get, "/reservaciones/replicacion/estado", false, reverse, required("ids")},
		{post, "/reservaciones/catalogo/aplicar", true, catalogues, snapshotFields()},
		{post, "/reservaciones/catalogo/comparar", true, catalogues, snapshotFields()},
		{get, "/reservaciones/catalogo/estado", false, catalogues, []field{}},
		{post, "/reservaciones/monitor/incidencias", true, "", slices.Concat(required("codigo"), optional("causa sujeto mensaje contexto"))},
	}
}

func reservationFields() []field {
	return slices.Concat(
		required("idReservacionPrivado replicaVersion reservacionHashReplica"),
		object("reservacion", true,
			required(`reservacionEstado reservacionTipo membresiaNo reservacionFechaLlegada reservacionFechaSalida
				reservacionImporte reservacionNoHabitaciones`),
			optional("reservacionNo reservacionNotas beneficiarioNombreCompleto reservacionRecibo reservacionEstadoTransferencia idBeneficiario")),
		list("habitaciones", true,
			required(`idReservacionHabitacionPrivado idTipoHabitacion reservacionHabitacionEstado reservacionHabitacionTipo
				reservacionHabitacionFechaLlegada reservacionHabitacionFechaSalida reservacionHabitacionNoAdultos
				reservacionHabitacionNoMenores reservacionHabitacionCantidad reservacionHabitacionImporte`),
			optional("reservacionHabitacionNotas idPaquete idBeneficiario"),
			list("paquetes", false, required(`idReservacionHabitacionPaquetePrivado idPaquete fechaLlegada fechaSalida
				importeHabitacionPaquete reservacionHabitacionPaqueteEstado`)),
			list("extras", false, required(`idReservacionHabitacionExtraPrivado idExtra reservacionHabitacionExtraCantidad
				reservacionHabitacionExtraImporte reservacionHabitacionExtraFechaInicio reservacionHabitacionExtraFechaFin
				reservacionHabitacionExtraNoDias reservacionHabitacionExtraTipoPersona`))))
}

func verdictFields() []field {
	pair := required("portal privado")
	return slices.Concat(
		required("idReplicacion idReservacion estado"),
		optional("mensaje idReservacionRemoto reservacionNoRemoto tiposSinCupo"),
		object("mapeo", false, list("habitaciones", false, pair, list("paquetes", false, pair), list("extras", false, pair))))
}

// snapshotFields takes the rows' fields from the canonical form; one whose column may be NULL may be absent.
func snapshotFields() []field {
	nullable := map[string]bool{}
	for _, columns := range baselineOf(portal.RoomTypes, portal.Packages, portal.Extras) {
		for name, column := range columns {
			nullable[name] = column.Nullable
		}
	}
	var lists []field
	for _, catalogue := range canonicalizer.V2.Catalogues() {
		var row []field
		for _, each := range catalogue.Fields {
			row = append(row, field{name: each.Name, required: !nullable[each.Name]})
		}
		lists = append(lists, list(catalogue.Name, true, row)...)
	}
	return slices.Concat(
		required("version hash"), optional("generadoEn origen forzar reparar"),
		object("ventana", true, required("anioDesde")),
		object("versiones", true, required("tipohabitacion paquete extra")),
		object("catalogos", true, lists))
}
