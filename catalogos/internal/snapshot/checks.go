package snapshot

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"github.com/espejo-replica/espejo/canonicalizer"
	"github.com/espejo-replica/espejo/internal/httpx"
)

// The refusals that follow contrato.
var (
	errWindow      = refusal("ventana_invalida")
	errEnum        = refusal("enum_desconocido")
	errDuplicate   = refusal("llave_duplicada")
	errIntegrity   = refusal("integridad_snapshot")
	errOutOfWindow = refusal("fuera_de_ventana")
	errHash        = refusal("hash_no_coincide")
)

func refusal(motivo string) httpx.Refusal {
	return httpx.Refusal{Status: http.StatusUnprocessableEntity, Motivo: motivo}
}

// place is the part of a contexto that points at a row.
type place struct {
	Catalogue string            `json:"catalogo"`
	Position  int               `json:"fila"`
	Key       canonicalizer.Key `json:"llave"`
}

func placeOf(row canonicalizer.Row) place { return place{row.Catalogue(), row.Index(), row.Key()} }

func (c *checker) windowIsCurrent() error {
	if c.FromYear >= c.year {
		return nil
	}
	return errWindow.Sayf("La ventana empieza en %d, antes del año en curso (%d).", c.FromYear, c.year).With(struct {
		FromYear int `json:"anioDesde"`
		Least    int `json:"minimo"`
	}{c.FromYear, c.year})
}

func (c *checker) enumsAreKnown() error {
	for _, t := range Tables {
		for i, field := range t.Fields {
			admitted := c.column(t, field.Name).Enum
			if admitted == nil {
				continue
			}
			for _, row := range c.rows[t] {
				if v := row.Value(i); !v.IsNull() && !slices.Contains(admitted, v.String()) {
					return unknownEnum(row, field.Name, admitted)
				}
			}
		}
	}
	return nil
}

func unknownEnum(row canonicalizer.Row, field string, admitted []string) error {
	value := fmt.Sprintf("%.200s", row.Get(field)) // no width has bounded it yet
	return errEnum.Sayf("El portal no admite «%s» en %s.", value, field).With(struct {
		Catalogue string   `json:"catalogo"`
		Position  int      `json:"fila"`
		Field     string   `json:"campo"`
		Value     string   `json:"valor"`
		Admitted  []string `json:"admitidos"`
	}{row.Catalogue(), row.Index(), field, value, admitted})
}

func (c *checker) keysAreUnique() error {
	for _, t := range Tables {
		rows := c.rows[t] // sorted by key
		for i := 1; i < len(rows); i++ {
			if key := rows[i].Key(); key.Equal(rows[i-1].Key()) {
				return errDuplicate.Sayf("La lista %s repite la llave %s.", t.Name, key).With(placeOf(rows[i]))
			}
		}
	}
	return nil
}

func (c *checker) pricesCiteHeaders() error {
	byID := func(header canonicalizer.Row, id int64) int { return cmp.Compare(header.Value(0).Int(), id) }
	for _, prices := range Prices {
		for _, headers := range Headers {
			i, known := prices.Index(headers.ID), c.rows[headers]
			if i < 0 {
				continue
			}
			for _, row := range c.rows[prices] {
				if _, found := slices.BinarySearchFunc(known, row.Value(i).Int(), byID); !found {
					return missingHeader(row, headers)
				}
			}
		}
	}
	return nil
}

func missingHeader(price canonicalizer.Row, headers *Table) error {
	id := price.Get(headers.ID).Int()
	return errIntegrity.Sayf("Un precio de %s cita %s %d, que no viene en la lista %s.", price.Catalogue(), headers.ID, id, headers.Name).With(struct {
		place
		Field string `json:"campo"`
		Value int64  `json:"valor"`
	}{placeOf(price), headers.ID, id})
}

func (c *checker) pricesAreInWindow() error {
	for _, t := range Prices {
		i := t.Index(t.Year())
		for _, row := range c.rows[t] {
			if year := row.Value(i); year.IsNull() || year.Int() < int64(c.FromYear) {
				return errOutOfWindow.Sayf("El precio %s de %s no tiene año, o es anterior a %d.", row.Key(), t.Name, c.FromYear).With(struct {
					place
					FromYear int `json:"anioDesde"`
				}{placeOf(row), c.FromYear})
			}
		}
	}
	return nil
}

func (c *checker) hashMatches() error {
	computed := c.Catalogues.Hash()
	if computed == c.Hash {
		return nil
	}
	return errHash.Sayf("El hash declarado no es el de los catálogos recibidos.").With(struct {
		Declared string            `json:"declarado"`
		Computed string            `json:"calculado"`
		Hashes   map[string]string `json:"hashesPorCatalogo"`
	}{c.Hash, computed, c.Catalogues.Hashes()})
}
