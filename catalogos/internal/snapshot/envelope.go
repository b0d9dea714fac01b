package snapshot

import (
	"encoding/hex"
	"math"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/espejo-replica/espejo/canonicalizer"
	"github.com/espejo-replica/espejo/internal/httpx"
)

// envelope holds the members around catalogos, as they were written.
type envelope struct{ version, window, counters, hash, force, repair, generated jsontext.Value }

func (e *envelope) keep(name string, value []byte) {
	switch name {
	case "version":
		e.version = value
	case "ventana":
		e.window = value
	case "versiones":
		e.counters = value
	case "hash":
		e.hash = value
	case "generadoEn":
		e.generated = value
	case "forzar":
		e.force = value
	case "reparar":
		e.repair = value
	}
}

func (e *envelope) read(into *Snapshot, bad *httpx.FieldErrors) {
	r := reader{bad}
	if version, ok := wholeNumber(e.version); !ok || version != int64(canonicalizer.V2) {
		bad.Add("version", "Solo se admite la versión 2.")
	}
	var window struct {
		FromYear jsontext.Value `json:"anioDesde"`
	}
	r.object("ventana", e.window, &window)
	into.FromYear = int(r.integer("ventana.anioDesde", window.FromYear, math.MinInt32, lastYear))
	into.Counters = r.counters(e.counters)
	into.Hash = r.hash("hash", e.hash)
	into.generated = strings.Trim(string(e.generated), `"`)
	into.Force = r.flag("forzar", e.force)
	into.Repair = r.flag("reparar", e.repair)
}

// ParseCounters reads counters as Espejo or PHP sealed them. One that cannot be read is 0.
func ParseCounters(text []byte) Counters { return reader{new(httpx.FieldErrors)}.counters(text) }

// A reader takes values as PHP spells them. For a bad one it records a complaint and gives zero.
type reader struct{ bad *httpx.FieldErrors }

func (r reader) object(path string, raw jsontext.Value, members any) {
	if raw.Kind() != '{' || json.Unmarshal(raw, members, jsontext.AllowDuplicateNames(true)) != nil {
		r.bad.Add(path, errNotObject.Error())
	}
}

func (r reader) counters(raw jsontext.Value) Counters {
	var counters struct {
		RoomTypes jsontext.Value `json:"tipohabitacion"`
		Packages  jsontext.Value `json:"paquete"`
		Extras    jsontext.Value `json:"extra"`
	}
	r.object("versiones", raw, &counters)
	return Counters{
		RoomTypes: r.integer("versiones.tipohabitacion", counters.RoomTypes, 0, math.MaxInt64),
		Packages:  r.integer("versiones.paquete", counters.Packages, 0, math.MaxInt64),
		Extras:    r.integer("versiones.extra", counters.Extras, 0, math.MaxInt64),
	}
}

func (r reader) integer(path string, raw jsontext.Value, least, most int64) int64 {
	n, ok := wholeNumber(raw)
	err := between(n, least, most)
	if len(raw) == 0 {
		err = errRequired
	} else if !ok {
		err = complaint("Debe ser un número entero.")
	}
	if err != nil {
		r.bad.Add(path, err.Error())
		return 0
	}
	return n
}

// wholeNumber reads 5, "5" or 5.0.
func wholeNumber(raw jsontext.Value) (int64, bool) {
	whole, fraction, _ := strings.Cut(strings.Trim(string(raw), `" `), ".")
	n, err := strconv.ParseInt(whole, 10, 64)
	return n, err == nil && strings.Trim(fraction, "0") == ""
}

func (r reader) hash(path string, raw jsontext.Value) string {
	var text string
	if json.Unmarshal(raw, &text) == nil && len(text) == 64 {
		if sum, err := hex.DecodeString(text); err == nil {
			return hex.EncodeToString(sum)
		}
	}
	r.bad.Add(path, "Debe tener 64 dígitos hexadecimales.")
	return ""
}

func (r reader) flag(path string, raw jsontext.Value) bool {
	switch string(raw) {
	case `true`, `1`, `"1"`:
		return true
	case ``, `null`, `false`, `0`, `"0"`, `""`:
	default:
		r.bad.Add(path, "Debe ser true o false.")
	}
	return false
}
