package payload_test

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/wire"
	"github.com/espejo-replica/espejo/reservaciones/internal/payload"
)

const (
	refused = "refused"
	width   = 20 // of membresiaNo
)

var (
	limits = portal.Baseline(portal.Members)
	// In 2027 its clocks skip from 02:00 to 03:00 on 14 March.
	zone, _ = time.LoadLocation("America/Tijuana")
)

func orNull(text sql.NullString) string {
	if !text.Valid {
		return "NULL"
	}
	return text.String
}

var kinds = map[string]func(*payload.Reader) string{
	"id":       func(r *payload.Reader) string { return fmt.Sprint(r.ID()) },
	"count":    func(r *payload.Reader) string { return fmt.Sprint(r.Count()) },
	"optional": func(r *payload.Reader) string { return fmt.Sprint(r.OptionalInteger(0)) },
	"amount":   func(r *payload.Reader) string { return r.Amount().String() },
	"hash":     func(r *payload.Reader) string { return orNull(r.Hash()) },
	"text":     func(r *payload.Reader) string { return orNull(r.Text()) },
	"enum":     func(r *payload.Reader) string { return r.OneOf("", "Socio") },
	"key":      (*payload.Reader).Key,
	"date":     (*payload.Reader).Date,
	"datetime": (*payload.Reader).DateTime,
}

// read gives what a value of some kind is stored as, or refused.
func read(kind, value string) (stored string) {
	shape := payload.Shape[string]{Table: portal.Members, Fields: []payload.Field[string]{
		{Name: "v", Column: "membresiaNo", Read: func(r *payload.Reader, into *string) { *into = kinds[kind](r) }},
	}}
	if payload.Read([]byte(`{"v":`+value+`}`), &shape, &stored, limits, zone) != nil {
		return refused
	}
	return stored
}

// pad leaves five characters of the column.
var hex, pad = strings.Repeat("aF", 32), strings.Repeat("x", width-5)

// values holds, by kind and by what they are stored as, JSON values joined by ¦.
var values = map[string]map[string]string{
	"id": {
		"7": `7¦"7"¦" 7 "¦7.0¦"007"¦0.7e1¦"\u0037"`, "2147483647": `2147483647`,
		refused: `0¦-1¦2147483648¦7.5¦1e999¦""¦"7a"¦"0x7"¦"1_0"¦"Inf"¦"٧"¦null¦true¦[7]¦{}`,
	},
	"count":    {"0": `0¦"0"¦-0`, refused: `-1¦""¦null¦false`},
	"optional": {"{0 true}": `0`, "{0 false}": `""¦" "`, refused: `"x"¦[]`},
	"amount": {
		"9270.50": `9270.5¦"9270.5000"¦9.2705e3`, "1.01": `1.005`, "2.68": `"2.675"`, "10.00": `10.004`, "0.00": `0¦-0.0¦1e-9`,
		"0.50": `".5"`, "9999999999999.99": `"9999999999999.99"`,
		refused: `-0.001¦1e13¦9999999999999.999¦"1,200.50"¦"$5"¦"NaN"¦""¦null`,
	},
	"hash": {hex: `"` + hex + `"`, "NULL": `""¦null`, refused: `"` + hex[1:] + `"¦"` + hex + `0"¦"g` + hex[1:] + `"¦` + strings.Repeat("1", 64) + `¦false`},
	"text": {pad + "ñ🌴ñ🌴ñ": `"` + pad + `ñ🌴ñ🌴ñ🌴"¦"` + pad + `\u00f1\ud83c\udf34ñ🌴ñ"`, "a b": `" a b\n"`, "1.50": `1.50`, "NULL": `null¦true¦[]¦{"a":"b"}`},
	"enum": {"Socio": `"Socio"¦" Socio"`, refused: `"socio"¦"Socios"¦""¦2¦null`},
	"key":  {"1001": `1001¦1001.0¦" 1001"`, "007": `"007"`, "1.0": `"1.0"`, pad + "ñññññ": `"` + pad + `ñññññ"`, refused: `""¦"` + pad + `123456"¦null¦[]¦true`},
	"date": {
		"2027-03-12": `"2027-03-12"¦"2027-03-12 23:59:59.9"¦"2027-03-12T18:30"¦"2027-03-12T08:00:00.000000Z"¦"2027-03-12T00:00:00-08:00"`,
		"2027-07-01": `"2027-07-01T07:00:00Z"`, "2028-02-29": `"2028-02-29"`,
		refused: `"2027-03-12T00:00:00Z"¦"2027-07-01T08:00:00Z"¦"2027-02-29"¦"0000-00-00"¦"0000-01-01"¦"2027-3-2"¦"12/03/2027"¦"2027-03-12x"¦20270312¦""¦null`,
	},
	"datetime": {
		"2027-03-12 15:00:00": `"2027-03-12 15:00:00"¦"2027-03-12T15:00:00"¦"2027-03-12 15:00"¦"2027-03-12t23:00:00z"¦"2027-03-13T01:00:00+02:00"`,
		"2027-03-12 00:00:00": `"2027-03-12"`, "2027-03-12 23:59:59": `"2027-03-12 23:59:59.7"`, "2027-03-14 02:30:00": `"2027-03-14 02:30:00"`,
		refused: `"2027-03-12 24:00:00"¦"2027-03-12 15"¦"0000-00-00 00:00:00"¦"9999-12-31T23:59:59-23:00"¦1804863600¦null`,
	},
}

func TestValuesAsADriverGivesThem(t *testing.T) {
	for kind, byResult := range values {
		for stored, sent := range byResult {
			for value := range strings.SplitSeq(sent, "¦") {
				assert.Equal(t, stored, read(kind, value), "%s %s", kind, value)
			}
		}
	}
}

type tree struct {
	id    int
	items []tree
}

func readTree(body string) (tree, httpx.FieldErrors) {
	var shape payload.Shape[tree]
	shape = payload.Shape[tree]{Table: portal.Members, Fields: []payload.Field[tree]{
		{Name: "v", Column: "idMembresia", Read: func(r *payload.Reader, t *tree) { t.id = r.ID() }},
		{Name: "items", Optional: true, List: true, Members: wire.Required("v"), Read: func(r *payload.Reader, t *tree) {
			t.items = payload.List(r, 2, func(r *payload.Reader, item *tree) { payload.Object(r, &shape, item) })
		}},
	}}
	var found tree
	refusal, _ := errors.AsType[httpx.Refusal](payload.Read([]byte(body), &shape, &found, limits, zone))
	return found, refusal.Errors
}

func TestAMissingListIsNotAnEmptyOne(t *testing.T) {
	found, faults := readTree(` {"other": {"v": [9]}, "V": 9, "\u0076": 1, "items": [{"v": 2, "items": []}, {"v": 3, "items": null}]}` + "\r\n")
	assert.Empty(t, faults)
	assert.Equal(t, tree{1, []tree{{2, []tree{}}, {3, nil}}}, found)
}

func TestAFilteredListKeepsTheOrderInWhichItCame(t *testing.T) {
	found, faults := readTree(`{"v": 1, "items": {"9000": {"v": 2, "items": {"1": {"v": 4}}}, "2": {"v": 3}}}`)
	assert.Empty(t, faults)
	assert.Equal(t, tree{1, []tree{{2, []tree{{4, nil}}}, {3, nil}}}, found)
}

func TestFaultsAreNamedByTheirPaths(t *testing.T) {
	for paths, bodies := range map[string][]string{
		"cuerpo": {
			``, `[]`, `null`, `{"v": 1`, `{"v": 1}}`, `{"v": 1} {}`, `{"v": 1,}`, `{"v": 01}`, "{\"v\": 1, \"x\": \"\xf1\"}", "\ufeff{\"v\": 1}",
			`{"v": 1, "items": [{"v": 1}, ]}`, `{"v": 1, "items": {"0": {"v": 1}, 1}}`, `{"v": 1, "items": {"0"`, `{"v": 1, "x": ` + strings.Repeat("[", 1<<20),
		},
		"v":         {`{}`, `{"v": 1, "v": 1}`},
		"items.7.v": {`{"v": 1, "items": {"3": {"v": 1}, "7": {"v": 0}}}`},
		"items.3":   {`{"v": 1, "items": {"3": {"v": 1}, "\u0033": {"v": 2}}}`},
		"items": {
			`{"v": 1, "items": {"0": {"v": 1}, "a": {"v": 1}}}`, `{"v": 1, "items": {"v": 1}}`, `{"v": 1, "items": {"": {"v": 1}}}`,
			`{"v": 1, "items": {"-1": {"v": 1}}}`, `{"v": 1, "items": {"1.5": {"v": 1}}}`, `{"v": 1, "items": {"1": {"v": 1}, "2": {"v": 1}, "3": {"v": 1}}}`,
			`{"v": 1, "items": {}}`, `{"v": 1, "items": [{"v": 1}, {"v": 1}, {"v": 1}]}`,
		},
		"items.0.v items.1":               {`{"v": 1, "items": [[ ], [1]]}`},
		"items.1.items.0.v items.1.v v":   {`{"items": [{"v": 1}, {"items": [{"v": 0}]}]}`},
		"items.0 items.1.items items.1.v": {`{"v": 1, "items": [null, {"items": 1}]}`},
	} {
		for _, body := range bodies {
			_, faults := readTree(body)
			assert.Equal(t, paths, strings.Join(slices.Sorted(maps.Keys(faults)), " "), "%.80s", body)
		}
	}
}

// FuzzValues checks that what is admitted fits its column, agrees with encoding/json, and reads back as itself.
func FuzzValues(f *testing.F) {
	for _, byResult := range values {
		for _, sent := range byResult {
			for value := range strings.SplitSeq(sent, "¦") {
				f.Add(value)
			}
		}
	}
	f.Fuzz(func(t *testing.T, value string) {
		for kind := range kinds {
			stored := read(kind, value)
			if stored == refused {
				continue
			}
			require.True(t, json.Valid([]byte(`{"v":`+value+`}`)))
			require.True(t, utf8.ValidString(stored))
			switch kind {
			case "text", "key":
				require.LessOrEqual(t, utf8.RuneCountInString(stored), width)
			case "id", "count", "amount":
				requireNear(t, value, stored)
				fallthrough
			case "date", "datetime", "enum":
				require.Equal(t, stored, read(kind, `"`+stored+`"`))
			}
		}
	})
}

// requireNear allows half a cent, and the last digit that a double has.
func requireNear(t *testing.T, sent, stored string) {
	var number json.Number
	if json.Unmarshal([]byte(sent), &number) != nil {
		return // JSON has fewer ways to write a number than a numeric string has
	}
	want, err := number.Float64()
	require.NoError(t, err)
	kept, err := json.Number(stored).Float64()
	require.NoError(t, err)
	require.InDelta(t, want, kept, 0.005+want*1e-14)
}

func TestAShapeWithAnUnknownColumnCannotBeDescribed(t *testing.T) {
	shape := payload.Shape[string]{Table: portal.Members, Fields: []payload.Field[string]{{Name: "membresiaNombres", Optional: true}}}
	assert.PanicsWithValue(t, "portal: no limits are known for the column wd_membresia.membresiaNombres", func() { shape.Describe() })
}

func TestAnInstantThatBeginsADayIsThatDate(t *testing.T) {
	shape := payload.Shape[string]{Table: portal.Members, Fields: []payload.Field[string]{
		{Name: "v", Column: "membresiaNo", Read: func(r *payload.Reader, into *string) { *into = r.Date() }},
	}}
	for _, each := range []struct{ zone, instant, date string }{
		{"America/Santiago", "2022-09-11T04:00:00.000000Z", "2022-09-11"}, // 01:00, as the day has no midnight
		{"America/Santiago", "2022-09-11T04:00:01Z", ""},
		{"America/Santiago", "2022-09-12T04:00:00Z", ""},
		{"America/Havana", "2022-11-06T04:00:00Z", "2022-11-06"}, // it has two
		{"America/Havana", "2022-11-06T05:00:00Z", "2022-11-06"},
	} {
		location, err := time.LoadLocation(each.zone)
		require.NoError(t, err)
		var date string
		err = payload.Read([]byte(`{"v":"`+each.instant+`"}`), &shape, &date, limits, location)
		assert.Equal(t, each.date, date, each.instant)
		assert.Equal(t, each.date == "", err != nil, each.instant)
	}
}
