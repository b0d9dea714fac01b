package doctor

import (
	"slices"

	"github.com/espejo-replica/espejo/canonicalizer"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/wire"
)

// payloadOf gives the fields of a route's body, or of a GET's query.
func (e *exam) payloadOf(route wire.Route) []wire.Field {
	switch route {
	case wire.Aplicar, wire.Comparar:
		return snapshotFields()
	case wire.Incidencias:
		return slices.Concat(wire.Required("codigo"), wire.Optional("causa", "sujeto", "mensaje", "contexto"))
	}
	for _, service := range e.services {
		if service.Name == route.Service {
			return service.Payloads[route]
		}
	}
	return nil
}

// snapshotFields takes the rows' fields from the canonical form; one whose column may be NULL may be absent.
func snapshotFields() []wire.Field {
	nullable := map[string]bool{}
	for _, table := range []string{portal.RoomTypes, portal.Packages, portal.Extras} {
		limits := portal.Baseline(table)
		for _, name := range limits.Names(table) {
			nullable[name] = limits.Column(table, name).Nullable
		}
	}
	var lists []wire.Field
	for _, catalogue := range canonicalizer.V2.Catalogues() {
		list := wire.Field{Name: catalogue.Name, Required: true, List: true}
		for _, each := range catalogue.Fields {
			list.Members = append(list.Members, wire.Field{Name: each.Name, Required: !nullable[each.Name]})
		}
		lists = append(lists, list)
	}
	return slices.Concat(wire.Required("version", "hash"), wire.Optional("generadoEn", "origen", "forzar", "reparar"), []wire.Field{
		{Name: "ventana", Required: true, Members: wire.Required("anioDesde")},
		{Name: "versiones", Required: true, Members: wire.Required("tipohabitacion", "paquete", "extra")},
		{Name: "catalogos", Required: true, Members: lists},
	})
}
