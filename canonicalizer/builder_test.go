package canonicalizer_test

import (
	"database/sql"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/espejo-replica/espejo/canonicalizer"
)

func newBuilder(t *testing.T) *canonicalizer.Builder {
	t.Helper()
	b, err := canonicalizer.NewBuilder(canonicalizer.V2)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestBuilderTakesWhatDriversGive(t *testing.T) {
	b := newBuilder(t)
	evening := time.Date(2027, 3, 1, 23, 0, 0, 0, time.FixedZone("", -6*3600))
	err := b.Add("paquete", []byte("12"), " Año ", evening, time.Time{}, uint8(3), sql.NullString{}, 2.0, []byte(nil), true, []byte("Activo"))
	if err != nil {
		t.Fatal(err)
	}
	want := parse(t, with("paquete", `[{"idPaquete":12,"paqueteAlias":"Año","paqueteFechaInicio":"2027-03-01",
		"paqueteDiaInicio":"3","paqueteDiasMinimo":2,"paqueteBloqueo":"1","paqueteEstado":"Activo"}]`))
	if got := b.Snapshot(); got.Hash() != want.Hash() {
		t.Errorf("got %s", got.JSON())
	}
	if n := b.Snapshot().Len("paquete"); n != 0 {
		t.Errorf("the builder kept %d rows", n)
	}
}

func TestBuilderAddsNothingOfARefusedRow(t *testing.T) {
	b := newBuilder(t)
	if err := b.Add("extra", 1, "Cama", "Activ\xf3"); !errors.Is(err, canonicalizer.ErrEncoding) {
		t.Errorf("Latin-1 text: got %v", err)
	}
	if b.Add("extras", 1, "", "") == nil || b.Add("extra", 1) == nil || b.Add("extra", 1, struct{}{}, "") == nil {
		t.Error("a wrong name, width or type was accepted")
	}
	if err := b.Add("extra", 2, "Cuna", "Activo"); err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(b.Snapshot().Rows("extra")); got != `[{"idExtra":2,"extraAlias":"Cuna","extraEstado":"Activo"}]` {
		t.Errorf("got %s", got)
	}
	if _, err := canonicalizer.NewBuilder(3); !errors.Is(err, canonicalizer.ErrVersion) {
		t.Errorf("version 3: got %v", err)
	}
}

func TestRepeatedKeysArePairedInOrder(t *testing.T) {
	before := parse(t, withExtra(`[{"idExtra":1,"extraAlias":"a"},{"idExtra":1,"extraAlias":"b"}]`))
	changes, err := canonicalizer.Diff(before, parse(t, withExtra(`[{"idExtra":1,"extraAlias":"a"}]`)))
	if err != nil || len(changes) != 1 || changes[0].After != nil || changes[0].Before.Get("extraAlias").String() != "b" {
		t.Fatalf("got %v, %v", changes, err)
	}
	other := parse(t, with("paquete", `[{"idPaquete":1}]`)).Rows("paquete")[0]
	if key := changes[0].Key(); !key.Equal(before.Rows("extra")[0].Key()) || key.Equal(other.Key()) {
		t.Error("a key must equal its twin, and no key of another catalogue")
	}
}
