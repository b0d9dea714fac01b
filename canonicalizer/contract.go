package canonicalizer

import "fmt"

// A Version names a contract: which catalogues and fields are hashed, and in what order.
type Version int

const (
	// V1 has five catalogues, and an extra carries its own two prices.
	V1 Version = 1
	// V2 moves the prices of extras to a sixth catalogue, extraPrecio.
	V2 Version = 2
)

// A Kind says how a field's value is made canonical. Conversions are PHP's casts, so "12abc" is
// the integer 12, and trimming removes only space, tab, CR, LF, NUL and vertical tab.
type Kind uint8

const (
	// Integer is a whole number; null is 0.
	Integer Kind = iota
	// OptionalInteger is a whole number; null and "" are null.
	OptionalInteger
	// Year is a whole number; whatever converts to 0 is null.
	Year
	// Amount is text with two decimals; null is "0.00".
	Amount
	// Date is the first ten bytes of the trimmed text; "" and "0000-00-00" are null.
	Date
	// Text is trimmed text; null is "".
	Text
	// OptionalText is trimmed text; "" is null.
	OptionalText
)

func (k Kind) isInteger() bool { return k <= Year }

// A Field is one hashed column of a catalogue.
type Field struct {
	Name string
	Kind Kind
	// Key marks the fields of the natural key, by which rows are sorted. They come first.
	Key bool
}

// A Catalogue is one list of a snapshot, with its fields in canonical order.
type Catalogue struct {
	Name   string
	Fields []Field
}

// maxFields is the width of the widest catalogue.
const maxFields = 10

var (
	roomTypes = Catalogue{"tipoHabitacion", []Field{
		{"idTipoHabitacion", Integer, true},
		{"tipoHabitacionAlias", Text, false},
		{"tipoHabitacionCantidad", Integer, false},
		{"tipoHabitacionHotel", Text, false},
		{"tipoHabitacionOrden", OptionalText, false},
		{"tipoHabitacionEstado", Text, false},
	}}
	packages = Catalogue{"paquete", []Field{
		{"idPaquete", Integer, true},
		{"paqueteAlias", Text, false},
		{"paqueteFechaInicio", Date, false},
		{"paqueteFechaFin", Date, false},
		{"paqueteDiaInicio", OptionalText, false},
		{"paqueteDiaFin", OptionalText, false},
		{"paqueteDiasMinimo", OptionalInteger, false},
		{"paqueteDiasMaximo", OptionalInteger, false},
		{"paqueteBloqueo", OptionalText, false},
		{"paqueteEstado", Text, false},
	}}
	extrasWithPrices = Catalogue{"extra", []Field{
		{"idExtra", Integer, true},
		{"extraAlias", Text, false},
		{"extraPrecioSocio", Amount, false},
		{"extraPrecioInvitado", Amount, false},
		{"extraEstado", Text, false},
	}}
	extras = Catalogue{"extra", []Field{
		{"idExtra", Integer, true},
		{"extraAlias", Text, false},
		{"extraEstado", Text, false},
	}}
	roomPrices = Catalogue{"tipoHabitacionPrecio", []Field{
		{"idTipoHabitacion", Integer, true},
		{"tipoHabitacionPrecioTipo", Text, true},
		{"tipoHabitacionPrecioAnioAplicacion", Year, true},
		{"tipoHabitacionPrecioImporte", Amount, false},
	}}
	packagePrices = Catalogue{"tipoHabitacionPaquete", []Field{
		{"idTipoHabitacion", Integer, true},
		{"idPaquete", Integer, true},
		{"tipoHabitacionPaqueteAnioAplicacion", Year, true},
		{"tipoHabitacionPaqueteImporte", Amount, false},
	}}
	extraPrices = Catalogue{"extraPrecio", []Field{
		{"idExtra", Integer, true},
		{"extraPrecioTipo", Text, true},
		{"extraPrecioAnioAplicacion", Year, true},
		{"extraPrecioImporte", Amount, false},
	}}

	contracts = map[Version][]*table{
		V1: compile(roomTypes, packages, extrasWithPrices, roomPrices, packagePrices),
		V2: compile(roomTypes, packages, extras, roomPrices, packagePrices, extraPrices),
	}
)

// Catalogues returns the contract's catalogues in canonical order, or nil for an unknown version.
func (v Version) Catalogues() []Catalogue {
	var all []Catalogue
	for _, t := range contracts[v] {
		all = append(all, Catalogue{t.Name, append([]Field(nil), t.Fields...)})
	}
	return all
}

func (v Version) validate() error {
	if contracts[v] == nil {
		return fmt.Errorf("version %d: %w", v, ErrVersion)
	}
	return nil
}

// A table is a catalogue with what the hot loops need worked out once.
type table struct {
	Catalogue
	labels []string // `"name":` of each field
	keys   int      // how many leading fields form the key
	year   int      // the Year field, or -1
}

func compile(catalogues ...Catalogue) []*table {
	tables := make([]*table, len(catalogues))
	for i, c := range catalogues {
		t := &table{Catalogue: c, year: -1}
		for j, f := range c.Fields {
			t.labels = append(t.labels, `"`+f.Name+`":`)
			if f.Key {
				t.keys++
			}
			if f.Kind == Year {
				t.year = j
			}
		}
		tables[i] = t
	}
	return tables
}

// field returns the position of the named field, or -1.
func (t *table) field(name string) int {
	for i := range t.Fields {
		if t.Fields[i].Name == name {
			return i
		}
	}
	return -1
}
