package members

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/textfile"
)

func TestAnInvisibleCharacterMakesNoTwinOfANumberOrAnAddress(t *testing.T) {
	limits := portal.NewSchema(nil, portal.Needs{Tables: []string{portal.Members}}).Limits()
	for _, mark := range "\u202c\u202a\u200e\u200d\u2060\u2066\u00ad\u034f\ufe0f\u3164\u2800\U000e0001" {
		for _, row := range []string{"1014%c,Ana,", "%c1014,Ana,", "10%c14,Ana,", "1014,Ana,ana@example.com%c"} {
			_, err := Read(strings.NewReader("membresiaNo,nombre,correo\n"+fmt.Sprintf(row, mark)), limits)
			require.ErrorContains(t, err, "line 2", "%U in %s", mark, row)
			require.ErrorContains(t, err, "invisible character")
		}
	}
	file, err := Read(strings.NewReader("membresiaNo,nombre\n1014\u00a0,Ana \u2764\ufe0f"), limits)
	require.NoError(t, err)
	require.Equal(t, []Entry{{Line: 2, Number: "1014", Name: "Ana \u2764\ufe0f"}}, file.Entries)
}

// Any file is either refused, or gives members that fit the table and that a clean file would give again.
func FuzzMembersFile(f *testing.F) {
	f.Add([]byte("membresiaNo,nombre,correo,estado\n007,\"Peña, José\",jose@example.com,Activo\nA-12,María,,inactiva\n"))
	f.Add([]byte("\ufeffPadrón;;\r\n;;\r\nNo. de socio;Estatus;E-mail\r\n=\"007\";;\r\n'08; Activo ;\"a@b.mx\"\r\n"))
	f.Add([]byte("NOMBRE\tmembresiaNo\r\"dos\rlíneas\"\t1\r"))
	f.Add([]byte("membresiaNo\n' 007\n"))
	f.Add([]byte("membresiaNo,correo\n1\u037e2,\n3,a\u037e@b.mx\n"))
	limits := portal.NewSchema(nil, portal.Needs{Tables: []string{portal.Members}}).Limits()
	read := func(file []byte) (File, error) {
		return Read(textfile.NewReader(bytes.NewReader(file), textfile.Encoding{}), limits)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		file, err := read(text)
		if err != nil {
			return
		}
		rows, seen := [][]string{file.Columns}, map[string]bool{}
		for i, entry := range file.Entries {
			require.True(t, entry.Number != "" && utf8.RuneCountInString(entry.Number) <= 20 && utf8.RuneCountInString(entry.Name) <= 150)
			require.Contains(t, []string{"", "Activo", "Inactivo"}, entry.State)
			require.False(t, seen[collationKey(entry.Number)], "%q twice", entry.Number)
			seen[collationKey(entry.Number)] = true
			cells := map[string]string{"membresiaNo": "'" + entry.Number, "nombre": `="` + entry.Name + `"`, "correo": entry.Email, "estado": entry.State}
			var row []string
			for _, column := range file.Columns {
				row = append(row, cells[column])
			}
			rows, file.Entries[i].Line = append(rows, row), i+2
		}
		var clean bytes.Buffer
		require.NoError(t, csv.NewWriter(&clean).WriteAll(rows))
		again, err := read(clean.Bytes())
		require.NoError(t, err)
		require.Equal(t, file.Entries, again.Entries)
	})
}
