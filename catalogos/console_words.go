package catalogos

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/espejo-replica/espejo/canonicalizer"
	"github.com/espejo-replica/espejo/catalogos/internal/history"
	"github.com/espejo-replica/espejo/catalogos/internal/snapshot"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/staff"
)

// aliases has the names of room types, packages and extras, by their id's field and value.
type aliases map[[2]string]string

func readAliases(tx *database.Tx) (aliases, error) {
	var id, alias string
	found := aliases{}
	for _, t := range snapshot.Headers {
		err := database.Each(tx, "SELECT "+t.ID+", "+t.Name+"Alias FROM "+t.SQLName, nil, []any{&id, &alias}, func() { found[[2]string{t.ID, id}] = alias })
		if err != nil {
			return nil, fmt.Errorf("read the names of %s: %w", t.Name, err)
		}
	}
	return found, nil
}

var (
	headerNouns = map[string]string{"idTipoHabitacion": "Habitación", "idPaquete": "Paquete", "idExtra": "Extra"}
	// fieldNames are by what follows the list's name.
	fieldNames = map[string]string{
		"Alias": "nombre", "Cantidad": "habitaciones", "Importe": "precio", "FechaInicio": "desde", "FechaFin": "hasta",
		"DiaInicio": "día de inicio", "DiaFin": "día de fin", "DiasMinimo": "mínimo de días", "DiasMaximo": "máximo de días",
	}
)

const noRow = "no existe"

// describe names a row as the staff know it, and gives its two sides.
func (a aliases) describe(row history.Difference) staff.Difference {
	key, changed := row.Fields()
	var name, fields, before, after []string
	for _, field := range key {
		name = append(name, a.keyWords(row, field))
	}
	for _, field := range changed {
		suffix := strings.TrimPrefix(field.Name, row.Catalogue)
		fields = append(fields, cmp.Or(fieldNames[suffix], strings.ToLower(suffix)))
		before, after = append(before, valueWords(suffix, field.Before)), append(after, valueWords(suffix, field.After))
	}
	if row.Before == nil {
		before = []string{noRow}
	}
	if row.After == nil {
		after = []string{noRow}
	}
	return staff.Difference{Name: strings.Join(name, " · "), Field: strings.Join(fields, ", "), Before: strings.Join(before, ", "), After: strings.Join(after, ", ")}
}

func (a aliases) keyWords(row history.Difference, field history.Field) string {
	noun, cites := headerNouns[field.Name]
	if !cites {
		return valueWords("", field.After)
	}
	name := a[[2]string{field.Name, field.After.String()}]
	if name == "" && snapshot.Named(row.Catalogue).IsHeader() {
		name = cmp.Or(row.After, row.Before).Get(row.Catalogue + "Alias").String()
	}
	return noun + " " + cmp.Or(name, "n.º "+field.After.String())
}

func valueWords(suffix string, value canonicalizer.Value) string {
	switch {
	case value.IsNull():
		return "sin valor"
	case suffix == "Importe":
		return staff.Money(value.String())
	case strings.HasPrefix(suffix, "Fecha"):
		return staff.Day(value.String())
	}
	return value.String()
}
