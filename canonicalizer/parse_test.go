package canonicalizer_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/espejo-replica/espejo/canonicalizer"
)

// with returns a version 2 snapshot whose only catalogue that is not empty is the named one.
func with(catalogue, list string) string {
	var empty strings.Builder
	for _, c := range canonicalizer.V2.Catalogues() {
		if c.Name != catalogue {
			empty.WriteString(`"` + c.Name + `":[],`)
		}
	}
	return `{"version":2,"catalogos":{` + empty.String() + `"` + catalogue + `":` + list + "}}"
}

func withExtra(list string) string { return with("extra", list) }

var strict = canonicalizer.Strict{Version: canonicalizer.V2}

func TestStrictRefusesWhatPHPWouldCoerce(t *testing.T) {
	for _, c := range []struct {
		field, value string
		want         error
	}{
		{"idExtra", `" 7 "`, nil},
		{"idExtra", `7.0`, nil},
		{"idExtra", `null`, canonicalizer.ErrMissing},
		{"idExtra", `""`, canonicalizer.ErrNotNumber},
		{"idExtra", `"7a"`, canonicalizer.ErrNotNumber},
		{"idExtra", `true`, canonicalizer.ErrNotNumber},
		{"idExtra", `18446744073709555712`, canonicalizer.ErrRange}, // wraps to 4096
		{"idExtra", `"1e999"`, canonicalizer.ErrRange},
		{"idExtra", `[7]`, canonicalizer.ErrNotScalar},
		{"extraPrecioTipo", `""`, nil},
		{"extraPrecioTipo", `null`, canonicalizer.ErrMissing},
		{"extraPrecioAnioAplicacion", `""`, nil},
		{"extraPrecioAnioAplicacion", `"0000"`, nil},
		{"extraPrecioAnioAplicacion", `"pronto"`, canonicalizer.ErrNotNumber},
		{"extraPrecioImporte", `"1,500.00"`, canonicalizer.ErrNotNumber},
		{"extraPrecioImporte", `null`, canonicalizer.ErrMissing},
		{"extraPrecioImporte", `1e999`, canonicalizer.ErrRange},
	} {
		row := fmt.Sprintf(`[{"idExtra":1,"extraPrecioTipo":"Socio","extraPrecioImporte":1,%q:%s}]`, c.field, c.value)
		var want error
		if c.want != nil {
			want = canonicalizer.Problems{{Path: "catalogos.extraPrecio.0." + c.field, Err: c.want}}
		}
		if _, err := strict.Parse([]byte(with("extraPrecio", row))); !reflect.DeepEqual(err, want) || !errors.Is(err, c.want) {
			t.Errorf("%s = %s: got %v, want %v", c.field, c.value, err, want)
		}
	}
}

func TestStrictNamesEveryProblemAtOnce(t *testing.T) {
	_, err := strict.Parse([]byte(`{"catalogos":{"tipoHabitacion":{},"extra":[[],{"idExtra":1,"extraAlias":""}],
		"tipoHabitacionPrecio":[],"tipoHabitacionPaquete":[],"extraPrecio":null}}`))
	want := canonicalizer.Problems{
		{Path: "catalogos.tipoHabitacion", Err: canonicalizer.ErrNotList},
		{Path: "catalogos.paquete", Err: canonicalizer.ErrMissing},
		{Path: "catalogos.extra.0", Err: canonicalizer.ErrNotObject},
		{Path: "catalogos.extra.1.extraEstado", Err: canonicalizer.ErrMissing},
		{Path: "catalogos.extraPrecio", Err: canonicalizer.ErrNotList},
	}
	if !reflect.DeepEqual(err, want) {
		t.Errorf("got %#v", err)
	}
}

func TestStrictKeepsNothingOfAFloodOfBadRows(t *testing.T) {
	body := []byte(with("paquete", "["+strings.Repeat("{},", 1<<20)+"{}]"))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := strict.Parse(body)
	runtime.ReadMemStats(&after)
	var problems canonicalizer.Problems
	if !errors.As(err, &problems) || len(problems) != 100 {
		t.Fatalf("got %v", err)
	}
	if used := after.TotalAlloc - before.TotalAlloc; used > 1<<20 {
		t.Errorf("allocated %d bytes", used)
	}
}

func TestSyntaxErrorGivesThePlace(t *testing.T) {
	_, err := canonicalizer.Parse([]byte("{\n \"año\": nul}"))
	if want := (&canonicalizer.SyntaxError{Line: 2, Column: 9, Reason: "expected a value"}); !reflect.DeepEqual(err, want) {
		t.Errorf("got %v", err)
	}
}

func TestASnapshotSharesNothingWithItsCaller(t *testing.T) {
	data := []byte(withExtra(`[{"idExtra":1,"extraAlias":"Cama"},{"idExtra":2}]`))
	snapshot, err := canonicalizer.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	want := snapshot.Hash()
	copy(data, make([]byte, len(data)))
	rows := snapshot.Rows("extra")
	rows[0] = rows[1]
	canonicalizer.V2.Catalogues()[2].Fields[0].Kind = canonicalizer.Text
	if snapshot.Hash() != want {
		t.Error("the hash changed")
	}
}

func FuzzParse(f *testing.F) {
	for _, line := range lines(readFile(f, "testdata/vectors.jsonl")) {
		if end := bytes.Index(line, []byte(`,"hash":`)); end > 0 {
			f.Add(append(line[:end:end], '}'))
		}
	}
	for _, list := range []string{`[{"idExtra":1,"extraAlias":"\ud83d\ude00","extraEstado":"Activo"}]`, `{"0":[]}`, `[{"a":1e}]`, `["\`} {
		f.Add([]byte(withExtra(list)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		snapshot, err := canonicalizer.Parse(data)
		checkSyntaxVerdict(t, data, err)
		trusted, strictErr := strict.Parse(data)
		checkSyntaxVerdict(t, data, strictErr)
		if err != nil {
			return
		}
		if strictErr == nil && snapshot.Version() == canonicalizer.V2 && trusted.Hash() != snapshot.Hash() {
			t.Fatal("Strict and Parse give different hashes")
		}
		canonical := snapshot.JSON()
		if !json.Valid(canonical) || !utf8.Valid(canonical) {
			t.Fatalf("canonical form is not JSON: %q", canonical)
		}
		again := parse(t, fmt.Sprintf(`{"version":%d,"catalogos":%s}`, snapshot.Version(), canonical))
		if changes, _ := canonicalizer.Diff(snapshot, again); (len(changes) == 0) != (snapshot.Hash() == again.Hash()) {
			t.Fatalf("Diff and Hash disagree: %v", changes)
		}
		checkAgainstStandardDecoder(t, data, snapshot)
	})
}

// checkSyntaxVerdict holds the scanner to encoding/json, but for what PHP refuses besides.
func checkSyntaxVerdict(t *testing.T, data []byte, err error) {
	t.Helper()
	var syntax *canonicalizer.SyntaxError
	refused := errors.As(err, &syntax)
	if refused && (strings.Contains(syntax.Reason, "surrogate") || strings.Contains(syntax.Reason, "nested")) {
		return
	}
	if valid := json.Valid(data) && utf8.Valid(data) && bytes.TrimSpace(data)[0] == '{'; valid == refused {
		t.Fatalf("valid JSON object: %t, but the error is %v", valid, err)
	}
}

// checkAgainstStandardDecoder respells the input (key order, spacing, escapes), which must keep its hash.
func checkAgainstStandardDecoder(t *testing.T, data []byte, want *canonicalizer.Snapshot) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var value interface{}
	if err := decoder.Decode(&value); err != nil {
		t.Fatal(err)
	}
	respelled, err := json.MarshalIndent(value, "", "\t")
	if err != nil {
		t.Fatal(err)
	}
	if bytes.Contains(respelled, []byte(`"10":`)) {
		return // sorted keys would break an object that stands for a list
	}
	if got := parse(t, string(respelled)); got.Hash() != want.Hash() {
		t.Fatalf("respelled: %s\noriginal: %s", got.JSON(), want.JSON())
	}
}
