package snapshot

import (
	"slices"

	"github.com/espejo-replica/espejo/canonicalizer"
	"github.com/espejo-replica/espejo/internal/portal"
)

// A Table is where the portal keeps one catalogue. Each field has a column of the same name.
type Table struct {
	canonicalizer.Catalogue
	// SQLName is the table's name, and ID its primary key: the sender's id of a header, or the
	// synthetic key of a price.
	SQLName, ID string
	// Off is the state of a header that a snapshot lacks. Prices have none.
	Off string
}

// Tables has the headers first, in the order in which they are written.
var Tables = []*Table{
	table("tipoHabitacion", portal.RoomTypes, "idTipoHabitacion", "Inactivo"),
	table("paquete", portal.Packages, "idPaquete", "Eliminado"),
	table("extra", portal.Extras, "idExtra", "Eliminado"),
	table("tipoHabitacionPrecio", portal.RoomPrices, "idTipoHabitacionPrecio", ""),
	table("tipoHabitacionPaquete", portal.PackagePrices, "idTipoHabitacionPaquete", ""),
	table("extraPrecio", portal.ExtraPrices, "idExtraPrecio", ""),
}

// The two halves of Tables.
var (
	Headers = Tables[:3]
	Prices  = Tables[3:]
)

func table(catalogue, sqlName, id, off string) *Table {
	all := canonicalizer.V2.Catalogues()
	i := slices.IndexFunc(all, func(c canonicalizer.Catalogue) bool { return c.Name == catalogue })
	return &Table{all[i], sqlName, id, off}
}

// Named returns the table of a catalogue, or nil.
func Named(catalogue string) *Table {
	if i := slices.IndexFunc(Tables, func(t *Table) bool { return t.Name == catalogue }); i >= 0 {
		return Tables[i]
	}
	return nil
}

// IsHeader tells a list of room types, packages or extras from a list of their prices.
func (t *Table) IsHeader() bool { return t.Off != "" }

// State names a header's state field.
func (t *Table) State() string { return t.Name + "Estado" }

// Year names a price's year field.
func (t *Table) Year() string { return t.Name + "AnioAplicacion" }

// Index returns the position of a field, or -1.
func (t *Table) Index(field string) int {
	return slices.IndexFunc(t.Fields, func(f canonicalizer.Field) bool { return f.Name == field })
}
