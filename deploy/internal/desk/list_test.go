package desk

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/espejo-replica/espejo/gateway/client/reservaciones"
	"github.com/espejo-replica/espejo/internal/textfile"
)

var someHash = strings.Repeat("7d", 32)

func readList(text string) (all []reservaciones.Expected, err error) {
	l, err := newList(textfile.NewReader(strings.NewReader(text), textfile.Encoding{}))
	for err == nil {
		var batch []reservaciones.Expected
		if batch, err = l.batch(); len(batch) == 0 {
			break
		}
		all = append(all, batch...)
	}
	return all, err
}

func TestAListHoweverItWasSaved(t *testing.T) {
	want := []reservaciones.Expected{{PrivateID: 500123, Version: 3, Hash: someHash}, {PrivateID: 7}}
	for _, text := range []string{
		"idReservacionPrivado,replicaVersion,reservacionHashReplica\n500123,3,HASH\n7,0,\n",
		"Reservaciones\n\nHash;Versión;ID;Notas\n" + strings.ToUpper(someHash) + ";3,0;500.123;a,b\nNULL;0;7;\n",
		"idReservacion,idReservacionPrivado,version,hash\n1,\"500,123\",3.00,HASH\n2,007,0,null\n",
		"500123\t3\tHASH\n7\t0\t\\N\n",
		`{"id": 500123, "version": "3", "hash": "HASH", "extra": {"id": 1}}` + "\n\n" + `{"hash": null, "replicaVersion": 0, "idReservacionPrivado": 7}`,
		"[\n  {\n    \"id\": 500123,\n    \"version\": 3.0,\n    \"hash\": \"HASH\"\n  },\n  {\"id\": 7, \"version\": 0, \"hash\": \"\"}\n]\n",
	} {
		text = strings.ReplaceAll(text, "HASH", someHash)
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		require.NoError(t, err)
		for _, saved := range []string{text, "\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n"), "\n\n" + text + "  \n\n", wide} {
			got, err := readList(saved)
			require.NoError(t, err, saved)
			assert.Equal(t, want, got, saved)
		}
	}
}

func TestABadListNamesItsLine(t *testing.T) {
	const header, object = "id,version,hash\n1,1,\n", `{"id": 1, "version": 1, "hash": null}` + "\n"
	for text, want := range map[string]string{
		"":                                  "no header found",
		"id,version\n1,1\n":                 "line 1: the header lacks reservacionHashReplica",
		header + "0,1,\n":                   `line 3: the id "0" must be a whole number from 1`,
		header + "2147483648,1,\n":          "line 3: the id",
		header + "5.00123E+05,1,\n":         "in plain digits",
		header + "1.000,1,\n":               "in plain digits",
		header + "2,1.5,\n":                 "line 3: the version",
		header + "2,,\n":                    "line 3: the version",
		header + "2,1,7d7d":                 `line 3: the hash "7d7d"`,
		"1,1,\n2,x,\n":                      "line 2: the version",
		object + `{"id": 2, "version": 1}`:  "line 2: the object lacks reservacionHashReplica",
		object + object + `{"id": 2, "vers`: "line 3 is not valid JSON",
		object + "\n" + `{"id": 2 "v"}` + "\n" + object: "line 3 is not valid JSON",
		"[" + object:                         "is not valid JSON",
		object + "[1, 2]":                    "line 2: each reservation must be a JSON object",
		strings.Repeat(object, 999) + "\xf1": "line 1000 is not UTF-8",
	} {
		_, err := readList(text)
		require.ErrorContains(t, err, want, "%.80q", text)
	}
}

// Whatever is read is within the limits of docs/reservations.md, and reads the same again as CSV and as JSON lines.
func FuzzList(f *testing.F) {
	for _, seed := range []string{"id;version;hash\n1.234;3;" + someHash, "1,0,NULL\n", `[{"ID":"7","version":1,"hash":null}]`, `{"id":{`, "{}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		first, err := readList(text)
		if err != nil {
			return
		}
		var csv, jsonLines strings.Builder
		for _, e := range first {
			require.True(t, e.PrivateID >= 1 && e.PrivateID < 1<<31 && e.Version >= 0 && e.Version < 1<<31 && len(e.Hash)%64 == 0, e)
			fmt.Fprintf(&csv, "%d,%d,%s\n", e.PrivateID, e.Version, e.Hash)
			fmt.Fprintf(&jsonLines, `{"id":%d,"version":%d,"hash":%q}`+"\n", e.PrivateID, e.Version, e.Hash)
		}
		for _, again := range []string{"id,version,hash\n" + csv.String(), "[]" + jsonLines.String()} {
			second, err := readList(again)
			require.NoError(t, err)
			require.Equal(t, first, second)
		}
	})
}
