package snapshot_test

import (
	stdjson "encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/canonicalizer"
	"github.com/espejo-replica/espejo/catalogos/internal/sample"
	"github.com/espejo-replica/espejo/catalogos/internal/snapshot"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/portal"
)

var (
	good  = sample.Real()
	needs = func() (needs portal.Needs) {
		for _, t := range snapshot.Tables {
			needs.Tables = append(needs.Tables, t.SQLName)
		}
		return needs
	}()
	rules = snapshot.Rules{Limits: portal.NewSchema(nil, needs).Limits, Hotels: []string{"Hotel 1", "Hotel 2"}}
)

func refused(t *testing.T, body []byte, motivo string) httpx.Refusal {
	t.Helper()
	_, err := rules.Read(body, sample.Year)
	var refusal httpx.Refusal
	require.ErrorAs(t, err, &refusal)
	require.Equal(t, motivo, refusal.Motivo, "%v %v", err, refusal.Errors)
	require.Equal(t, 422, refusal.Status)
	return refusal
}

func badFields(t *testing.T, body []byte) []string {
	t.Helper()
	return slices.Sorted(maps.Keys(refused(t, body, "contrato").Errors))
}

func TestEachFieldOnBothSidesOfItsLimit(t *testing.T) {
	type values = []any
	for path, c := range map[string]struct{ admitted, refused values }{
		"version":           {values{2, "2"}, values{1, 3, 2.5, nil, sample.Missing}},
		"ventana.anioDesde": {values{"2027"}, values{"pronto", 2156, 2027.5, nil, sample.Missing}},
		"versiones.extra":   {values{0, "7", stdjson.Number("7.0"), 1 << 40}, values{-1, "", true, 1e30, values{}, sample.Missing}},
		"forzar":            {values{true, false, 1, "0", nil}, values{"sí", 2}},
		"reparar":           {values{true, "1"}, values{"false"}},
		"origen":            {values{nil, 7, values{}}, nil},
		"catalogos":         {nil, values{nil, values{}, sample.Missing}},
		"catalogos.extra":   {nil, values{nil, "", map[string]int{}, sample.Missing}},

		sample.Extras + "1":                                {nil, values{nil, 7, values{}}},
		sample.Extras + "1.idExtra":                        {values{"2", " 2 "}, values{0, -2, 1 << 31, "2a", "", true, sample.Missing}},
		sample.Extras + "1.extraAlias":                     {values{"", 7, " " + strings.Repeat("ñ", 50)}, values{strings.Repeat("a", 51), nil, values{}}},
		sample.Extras + "1.extraEstado":                    {values{"Eliminado\n"}, values{nil}},
		sample.RoomTypes + "0.tipoHabitacionCantidad":      {values{0, 1<<31 - 1}, values{-1, 1 << 31, "cinco", stdjson.Number("18446744073709555712")}},
		sample.RoomTypes + "0.tipoHabitacionOrden":         {values{"", "ñ", 3, sample.Missing}, values{10}},
		sample.Packages + "0.paqueteDiasMinimo":            {values{"", nil, "3"}, values{"tres", -1}},
		sample.Packages + "0.paqueteFechaFin":              {values{"", "0000-00-00", "2028-02-29 00:00:00"}, values{"2027-02-29", "2027-00-00", "0000-01-01", "1/3/2027", "2027-03-0ñ"}},
		sample.ExtraPrices + "0.extraPrecioImporte":        {values{0, -0.001, "9999999999999.99"}, values{"-0.01", 1e13, 1e300, "1e999", "", "$5", nil}},
		sample.ExtraPrices + "0.extraPrecioAnioAplicacion": {values{2155, "2030"}, values{2156, "pronto"}},
	} {
		t.Run(path, func(t *testing.T) {
			for _, value := range c.admitted {
				body := good.Set(sample.Changes{path: value})
				if strings.HasPrefix(path, "catalogos") {
					body = body.Edit(nil)
				}
				_, err := rules.Read(body.JSON(), sample.Year)
				assert.NoError(t, err, "%#v", value)
			}
			for _, value := range c.refused {
				assert.Equal(t, []string{path}, badFields(t, good.Set(sample.Changes{path: value}).JSON()), "%#v", value)
			}
		})
	}
}

func TestTheEnvelopeIsRead(t *testing.T) {
	body := good.Set(sample.Changes{"hash": strings.ToUpper(good.Hash()), "versiones.paquete": "9", "reparar": 1})
	got, err := rules.Read(body.JSON(), sample.Year)
	require.NoError(t, err)
	assert.Equal(t, snapshot.Snapshot{
		Catalogues: got.Catalogues, Hash: good.Hash(), FromYear: sample.Year, Repair: true,
		Counters: snapshot.Counters{RoomTypes: 5, Packages: 9, Extras: 5},
	}, *got)
}

func TestEveryBadFieldIsNamedUpToAHundred(t *testing.T) {
	body := good.Set(sample.Changes{"hash": "abc", "ventana": []int{}, sample.Extras + "1": map[string]int{"IdExtra": 1}})
	assert.Equal(t, []string{
		sample.Extras + "1.extraAlias", sample.Extras + "1.extraEstado", sample.Extras + "1.idExtra", "hash", "ventana", "ventana.anioDesde",
	}, badFields(t, body.JSON()))
	assert.Len(t, badFields(t, good.Set(sample.Changes{"version": 1, "catalogos.paquete": make([]struct{}, 500)}).JSON()), 100)
}

func TestABodyThatIsNoJSONObject(t *testing.T) {
	whole := string(good.JSON())
	for _, body := range []string{"", "[]", "null", whole[:900], whole + "}", "{\"origen\":\"\xf1\"}", `{"a":` + strings.Repeat("[", 1<<20)} {
		assert.Equal(t, []string{"cuerpo"}, badFields(t, []byte(body)))
	}
}

func TestTheFirstCheckThatFailsGivesTheReply(t *testing.T) {
	const states = `["Activo","Inactivo","Eliminado"]`
	hashes, err := json.Marshal(func() map[string]string {
		parsed, err := canonicalizer.Parse(good.JSON())
		require.NoError(t, err)
		return parsed.Hashes()
	}())
	require.NoError(t, err)
	zeros := strings.Repeat("0", 64)
	body := good.Set(sample.Changes{"forzar": true, "reparar": true})
	for _, c := range []struct { // from the last check to the first, each fault added to those before
		motivo  string
		fault   sample.Changes
		context string
	}{
		{"hash_no_coincide", sample.Changes{"hash": zeros},
			`{"declarado":"` + zeros + `","calculado":"` + good.Hash() + `","hashesPorCatalogo":` + string(hashes) + `}`},
		{"fuera_de_ventana", sample.Changes{sample.ExtraPrices + "0.extraPrecioAnioAplicacion": "0000"},
			`{"catalogo":"extraPrecio","fila":0,"llave":{"idExtra":1,"extraPrecioTipo":"Invitado","extraPrecioAnioAplicacion":null},"anioDesde":2027}`},
		{"integridad_snapshot", sample.Changes{sample.ExtraPrices + "1.idExtra": 9},
			`{"catalogo":"extraPrecio","fila":1,"llave":{"idExtra":9,"extraPrecioTipo":"Invitado","extraPrecioAnioAplicacion":2028},"campo":"idExtra","valor":9}`},
		{"llave_duplicada", sample.Changes{sample.RoomTypes + "7.idTipoHabitacion": "1"},
			`{"catalogo":"tipoHabitacion","fila":7,"llave":{"idTipoHabitacion":1}}`},
		{"enum_desconocido", sample.Changes{sample.Packages + "3.paqueteEstado": "activo"},
			`{"catalogo":"paquete","fila":3,"campo":"paqueteEstado","valor":"activo","admitidos":` + states + `}`},
		{"ventana_invalida", sample.Changes{"ventana.anioDesde": 2026}, `{"anioDesde":2026,"minimo":2027}`},
		{"contrato", sample.Changes{sample.ExtraPrices + "7.extraPrecioImporte": -1}, `null`},
	} {
		body = body.Set(c.fault)
		context, err := json.Marshal(refused(t, body.JSON(), c.motivo).Context)
		require.NoError(t, err)
		assert.JSONEq(t, c.context, string(context))
	}
}

func TestEachCheckCoversEveryList(t *testing.T) {
	for _, table := range snapshot.Tables {
		first := "catalogos." + table.Name + ".0."
		rows := good.Rows(table.Name)
		_ = refused(t, good.Edit(sample.Changes{"catalogos." + table.Name: append(slices.Clone(rows), rows[0])}).JSON(), "llave_duplicada")
		for _, field := range table.Fields {
			switch {
			case field.Kind == canonicalizer.Text && !strings.HasSuffix(field.Name, "Alias"):
				_ = refused(t, good.Edit(sample.Changes{first + field.Name: strings.Repeat("x", 60)}).JSON(), "enum_desconocido")
			case field.Kind == canonicalizer.Year:
				_ = refused(t, good.Edit(sample.Changes{first + field.Name: sample.Year - 1}).JSON(), "fuera_de_ventana")
			case field.Kind == canonicalizer.Integer && !table.IsHeader():
				_ = refused(t, good.Edit(sample.Changes{first + field.Name: 999}).JSON(), "integridad_snapshot")
			}
		}
	}
}

// FuzzRead holds that any body is either refused with a 422 that can be sent, or is what it declares.
func FuzzRead(f *testing.F) {
	small := good.Edit(sample.Changes{
		"catalogos.paquete": good.Rows("paquete")[:1], "catalogos.tipoHabitacion": good.Rows("tipoHabitacion")[:1],
		"catalogos.tipoHabitacionPrecio": []int{}, "catalogos.tipoHabitacionPaquete": []int{}, "catalogos.extraPrecio": good.Rows("extraPrecio")[:1],
	})
	f.Add(small.JSON())
	f.Add(small.Set(sample.Changes{"versiones": []int{}, "forzar": "1", sample.ExtraPrices + "0.extraPrecioImporte": "1e400"}).JSON())
	f.Add([]byte(`{"catalogos":{"extra":[{}]},"ventana":{"anioDesde":"2027.0"}}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		got, err := rules.Read(body, sample.Year)
		if refusal, ok := errors.AsType[httpx.Refusal](err); ok {
			require.Equal(t, 422, refusal.Status)
			require.LessOrEqual(t, len(refusal.Errors), 100)
			_, err = json.Marshal(refusal)
			require.NoError(t, err)
			return
		}
		require.NoError(t, err)
		require.Equal(t, got.Hash, got.Catalogues.Since(sample.Year).Hash())
	})
}
