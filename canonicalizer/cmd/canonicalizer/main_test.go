package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	realFile = "../../testdata/snapshot.json"
	realHash = "26ad168ec485e6082c09b44d648ea699a7882ea39a5f5a041b00472fad17f013"
)

func withExtras(rows string) string {
	return `{"version": 2, "catalogos": {"tipoHabitacion": [], "paquete": [],
"tipoHabitacionPrecio": [], "tipoHabitacionPaquete": [], "extraPrecio": [],
"extra": [` + rows + "]}}\n"
}

func call(stdin string, args ...string) (status int, stdout, stderr string) {
	var out, errs bytes.Buffer
	status = run(args, strings.NewReader(stdin), &out, &errs)
	return status, out.String(), errs.String()
}

func saved(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "snapshot.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func inUTF16(order binary.ByteOrder, text string) string {
	var out bytes.Buffer
	_ = binary.Write(&out, order, utf16.Encode([]rune(text)))
	return out.String()
}

func TestHashComesFirstAndJSONIsWhatWasHashed(t *testing.T) {
	status, out, _ := call("", "hash", realFile)
	if lines := strings.Split(out, "\n"); status != 0 || lines[0] != realHash || !strings.HasSuffix(lines[5], "  tipoHabitacionPaquete (187)") {
		t.Errorf("hash: status %d, output %s", status, out)
	}
	if _, out, _ = call("", "json", realFile); fmt.Sprintf("%x", sha256.Sum256([]byte(out))) != realHash {
		t.Errorf("the output of json does not hash to %s", realHash)
	}
	var result struct {
		Hash    string
		Conteos map[string]int
	}
	_, out, _ = call("", "hash", realFile, "--json")
	if err := json.Unmarshal([]byte(out), &result); err != nil || result.Hash != realHash || result.Conteos["paquete"] != 31 {
		t.Errorf("hash --json: %s (%v)", out, err)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const alias = "Año – 5 €Ÿ"
	clean := withExtras(`{"idExtra": 1, "extraAlias": "` + alias + `"}`)
	emoji := strings.Replace(clean, `"version"`, `"😀": 0, "version"`, 1)
	_, want, _ := call(clean, "json", "-")
	if !strings.Contains(want, alias) {
		t.Fatalf("got %s", want)
	}
	for name, c := range map[string]struct{ text, encoding string }{
		"BOM and CRLF":      {"\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), "utf-8"},
		"BOM over the flag": {"\ufeff" + clean, "windows-1252"},
		"UTF-16LE":          {inUTF16(binary.LittleEndian, "\ufeff"+emoji), "utf-8"},
		"UTF-16BE":          {inUTF16(binary.BigEndian, "\ufeff"+emoji), "utf-8"},
		"UTF-16 unmarked":   {inUTF16(binary.BigEndian, emoji), "UTF-16BE"},
		"Windows-1252":      {strings.Replace(clean, alias, "A\xf1o \x96 5 \x80\x9f", 1), "Windows-1252"},
	} {
		if _, got, errs := call("", "json", saved(t, c.text), "--encoding", c.encoding); got != want {
			t.Errorf("%s: got %s%s", name, got, errs)
		}
	}
}

func TestDiff(t *testing.T) {
	before := saved(t, withExtras(`{"idExtra": 1, "extraAlias": "Cama"}, {"idExtra": 2}`))
	after := withExtras(`{"idExtra": 3, "extraAlias": "\u009b2J"}, {"idExtra": "1", "extraAlias": "Catre"}`)
	const want = `~ extra {"idExtra":1}
    extraAlias: "Cama" -> "Catre"
- extra {"idExtra":2,"extraAlias":"","extraEstado":""}
+ extra {"idExtra":3,"extraAlias":"\u009b2J","extraEstado":""}
`
	if status, out, _ := call(after, "diff", before, "-"); status != 1 || out != want {
		t.Errorf("status %d, output\n%s", status, out)
	}
	var rows []struct{ Llave, Antes, Despues map[string]interface{} }
	_, out, _ := call(after, "--json", "diff", before, "-")
	if err := json.Unmarshal([]byte(out), &rows); err != nil || len(rows) != 3 || rows[1].Despues != nil || rows[0].Antes["extraAlias"] != "Cama" {
		t.Errorf("diff --json: %s (%v)", out, err)
	}
	if status, out, _ := call("", "diff", before, before); status != 0 || out != "" {
		t.Errorf("equal files: status %d, output %s", status, out)
	}
}

func TestEveryFailureNamesItsCause(t *testing.T) {
	for _, c := range []struct {
		args, stdin string
		status      int
		says        string
	}{
		{"--help", "", 0, "Examples:"},
		{"diff -h", "", 0, "Examples:"},
		{"--version", "", 0, "canonicalizer "},
		{"", "", 2, "name a command"},
		{"sum x", "", 2, `unknown command "sum"`},
		{"hash", "", 2, "takes 1 file"},
		{"hash - --fast", "", 2, "-fast"},
		{"diff - -", "", 2, "only one"},
		{"hash - --encoding ebcdic", "", 2, "unknown encoding"},
		{"hash absent.json", "", 1, "absent.json"},
		{"hash -", "", 1, "ends too soon"},
		{"hash -", withExtras("{},"), 1, "line 3, column 14"},
		{"hash -", `{"version":2,"catalogos":{}}`, 1, "catalogos.extraPrecio is missing"},
		{"hash -", withExtras("{\"extraAlias\":\"A\xf1o\"}"), 1, "line 3 has bytes that do not fit the file's encoding; name it, as in --encoding windows-1252"},
		{"hash -", "\xff\xfe{\x00\x00\xd8", 1, "line 1 has bytes"},
		{"diff - " + realFile, strings.Replace(withExtras(""), "2", "1", 1), 1, "version 1 snapshot"},
	} {
		status, out, errs := call(c.stdin, strings.Fields(c.args)...)
		if status != 0 {
			out = errs
		}
		if status != c.status || !strings.Contains(out, c.says) {
			t.Errorf("%q: status %d, said %q; want %d, %q", c.args, status, out, c.status, c.says)
		}
	}
}

func FuzzEncodings(f *testing.F) {
	for _, seed := range []string{"", "año 😀", "\xff\xfe\x00\xd8", "\xfe\xffa", "\x81"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		for _, decode := range []decoder{fromUTF8, fromWindows1252, fromUTF16(binary.BigEndian)} {
			if text, err := toUTF8([]byte(input), decode); err == nil && !utf8.Valid(text) {
				t.Fatalf("decoded to invalid UTF-8: %q", text)
			}
		}
		if !utf8.ValidString(input) {
			return
		}
		text, err := toUTF8([]byte(inUTF16(binary.LittleEndian, "\ufeff"+input)), fromUTF8)
		if err != nil || string(text) != input {
			t.Fatalf("UTF-16 round trip gave %q, %v", text, err)
		}
	})
}
