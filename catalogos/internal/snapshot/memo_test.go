package snapshot_test

import (
	"bytes"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/catalogos/internal/sample"
	"github.com/espejo-replica/espejo/catalogos/internal/snapshot"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/portal"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func inOrder(t testing.TB, value any) []byte {
	t.Helper()
	text, err := json.Marshal(value, json.Deterministic(true))
	require.NoError(t, err)
	return text
}

// primed has read the good body so often that it knows it.
func primed(t testing.TB, rules snapshot.Rules, body []byte) (memo *snapshot.Memo, known *snapshot.Snapshot) {
	t.Helper()
	memo = &snapshot.Memo{Rules: rules}
	for range 2 {
		var err error
		known, err = memo.Read(body, sample.Year)
		require.NoError(t, err)
	}
	return memo, known
}

func TestRepeatedCataloguesAreReadOnceAndTheirEnvelopeEachTime(t *testing.T) {
	memo, known := primed(t, rules, inOrder(t, good))

	sent, err := memo.Read(inOrder(t, good.Set(sample.Changes{"versiones.extra": 77, "reparar": true, "generadoEn": "luego"})), sample.Year)

	require.NoError(t, err)
	assert.Same(t, known.Catalogues, sent.Catalogues)
	assert.Equal(t, int64(77), sent.Counters.Extras)
	assert.True(t, sent.Repair)
}

func TestKnownCataloguesAreJudgedAgainInANewYear(t *testing.T) {
	memo, _ := primed(t, rules, inOrder(t, good))
	_, err := memo.Read(inOrder(t, good), sample.Year+1)
	assert.ErrorContains(t, err, "ventana_invalida")
}

func TestKnownCataloguesAreJudgedAgainWhenAColumnChanges(t *testing.T) {
	db := dbtest.MySQL(t).WithPortal(t)
	schema := portal.NewSchema(db.DB, needs)
	memo, _ := primed(t, snapshot.Rules{Limits: schema.Limits, Hotels: rules.Hotels}, inOrder(t, good))

	db.Script(t, "ALTER TABLE rsv_paquete MODIFY paqueteAlias varchar(1)")
	require.NoError(t, schema.Refresh(t.Context()))

	_, err := memo.Read(inOrder(t, good), sample.Year)
	assert.ErrorContains(t, err, "contrato")
}

// FuzzMemo puts known catalogues between any two texts.
func FuzzMemo(f *testing.F) {
	body := inOrder(f, good)
	member := append([]byte(`"catalogos":`), inOrder(f, good["catalogos"])...)
	_, rest, _ := bytes.Cut(body, member)
	after := string(rest)
	for _, seed := range [][2]string{
		{`{`, after},
		{` { "forzar": 1, `, after},
		{`{`, after + "x"},
		{`{"otro":{`, `}` + after},
		{`{"otro":{`, `},"catalogos":5` + after},
		{`{"catalogos":{},`, after},
		{`{`, `,"catalogos":{}` + after},
		{`{`, `.5` + after},
		{`{`, after[:len(after)-1] + `,"hash":"` + string(bytes.Repeat([]byte("a"), 64)) + `"}`},
		{`{`, after[:len(after)-1] + `,"ventana":{"anioDesde":2100}}`},
		{`{`, after[:len(after)-1] + `,"version":1}`},
	} {
		f.Add([]byte(seed[0]), []byte(seed[1]))
	}
	f.Fuzz(func(t *testing.T, before, after []byte) {
		memo, _ := primed(t, rules, body)
		sent := bytes.Join([][]byte{before, member, after}, nil)
		want, wantErr := rules.Read(sent, sample.Year)
		got, err := memo.Read(sent, sample.Year)
		require.Equal(t, wantErr, err)
		if err == nil {
			assert.Equal(t, want.Catalogues.Hash(), got.Catalogues.Hash())
			want.Catalogues = got.Catalogues
			assert.Equal(t, want, got)
		}
	})
}
