package textfile_test

import (
	"encoding/csv"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/textfile"
)

var memberColumns = []textfile.Column{{Name: "membresiaNo", Aliases: []string{"socio"}}, {Name: "nombre", Optional: true}}

func readTable(text string, columns ...textfile.Column) (rows []textfile.Row, err error) {
	table, err := textfile.NewTable(textfile.NewReader(iotest.HalfReader(strings.NewReader(text)), textfile.Encoding{}), columns...)
	for err == nil {
		var row textfile.Row
		if row, err = table.Next(); err == nil {
			rows = append(rows, row)
		}
	}
	if errors.Is(err, io.EOF) {
		return rows, nil
	}
	return nil, err
}

func TestTableAsPeopleSaveIt(t *testing.T) {
	for name, text := range map[string]string{
		"clean":            "membresiaNo,nombre\n007,Peña\n8,\n",
		"BOM and CRLF":     "\ufeffmembresiaNo,nombre\r\n007,Peña\r\n8,",
		"CR":               "membresiaNo,nombre\r007,Peña\r8,\r",
		"sep line":         "sep=;\nmembresiaNo;nombre\n007;Peña\n8;\n",
		"tabs":             "x\tmembresiaNo\tnombre\n\t\"007\"\tPeña\n\t8\n",
		"bars":             "membresiaNo | nombre\n007 | Peña\n8 |\n",
		"title":            "Socios, 2027: \"nombre\" y 5\" más\n\n;;\nnombre;membresiaNo;a,b,c,d\nPeña;007;1,5\n;8;\n",
		"spelling":         " Membresía No. , NOMBRE\n007\u00a0, \"Peña\" \n8,\n",
		"alias":            "socio,nombre\n007,Peña\n8,\n",
		"name and alias":   "socio,membresiaNo,nombre\nx,007,Peña\ny,8,\n",
		"quoted":           "\"membresiaNo\";\"nombre\"\n\"007\";\"Peña\"\n\"8\";\"\"\n",
		"empty rows":       "membresiaNo,nombre\n\n007,Peña,,\n,\n  \n8\n\n",
		"repeated header":  "membresiaNo,nombre\n007,Peña\nmembresiaNo,nombre\n8,\n",
		"Excel's formulas": "membresiaNo,nombre\n=\"007\",Peña\n\"=\"\"8\"\"\",\n",
		"wrapped cells":    "membresiaNo,\"notas\ndel socio\",nombre\n007,\"a\n\n\"\"b\"\",\nc\",Peña\n8,5\" de alto,\n",
	} {
		rows, err := readTable(text, memberColumns...)
		require.NoError(t, err, name)
		require.Len(t, rows, 2, name)
		assert.Equal(t, [][]string{{"007", "Peña"}, {"8", ""}}, [][]string{rows[0].Cells, rows[1].Cells}, name)
	}
}

func TestRowsKnowTheirLine(t *testing.T) {
	rows, err := readTable("título\r\nmembresiaNo,nombre\r\n1,\"a\r\nb\"\r\n\r\n2,c\r\n", memberColumns...)
	require.NoError(t, err)
	assert.Equal(t, []textfile.Row{{Line: 3, Cells: []string{"1", "a\nb"}}, {Line: 6, Cells: []string{"2", "c"}}}, rows)
}

func TestTableTellsAnAbsentColumnFromAnEmptyOne(t *testing.T) {
	table, err := textfile.NewTable(strings.NewReader("membresiaNo\n1\n"), memberColumns...)
	require.NoError(t, err)
	assert.True(t, table.Has(0))
	assert.False(t, table.Has(1))
}

func TestTableNamesTheLineAndTheRemedy(t *testing.T) {
	for text, want := range map[string]string{
		"":                                                     "no header found: the first row must name membresiaNo",
		"1001,Peña\n":                                          "no header found",
		"título\nnumero,nombre\n1,a\n":                         "line 2: the header lacks membresiaNo",
		"Membresia No,membresiaNo\n":                           `line 1: both "Membresia No" and "membresiaNo" could be membresiaNo`,
		"membresiaNo,nombre\n1,Peña, Ana\n":                    "line 2 has 3 cells and the header 2",
		"membresiaNo,nombre\n1,\"Peña\n2,b\n":                  "line 2 opens a quote that is never closed",
		"membresiaNo,nombre\n1,\"a\n2,\"b\n":                   "line 2 has text after a closing quote",
		"membresiaNo,nombre\n1,a\n2,Pe\xf1a\n":                 "line 3 is not UTF-8",
		"m\x00e\x00m\x00":                                      "--encoding utf-16le",
		"membresiaNo\n" + strings.Repeat("1", 2<<20):           "line 2 is longer than 1 MiB",
		"membresiaNo\n\"" + strings.Repeat("1\n", 1<<20) + `"`: "line 2 opens a quote",
	} {
		_, err := readTable(text, memberColumns...)
		require.ErrorContains(t, err, want)
	}
}

// Whatever encoding/csv writes comes back cell for cell, and no text at all makes the reader panic.
func FuzzTable(f *testing.F) {
	f.Add("007", "Peña, \"la\"\nAna", byte(0))
	f.Add("a;b", "\t", byte(1))
	f.Add("membresiaNo,nombre\n\"", "x\"|", byte(2))
	f.Fuzz(func(t *testing.T, number, name string, choice byte) {
		_, _ = readTable(number+name, memberColumns...)

		want := []string{strings.TrimSpace(number), strings.TrimSpace(name)}
		if both := number + " " + name; !utf8.ValidString(both) || strings.ContainsAny(both, "\r\x00=") || want[0] == "" || want[0] == "membresiaNo" {
			return
		}
		var file strings.Builder
		writer := csv.NewWriter(&file)
		writer.Comma, writer.UseCRLF = rune(",;\t|"[choice%4]), choice&4 != 0
		require.NoError(t, writer.WriteAll([][]string{{"membresiaNo", "nombre"}, {number, name}, {"1", "end"}}))
		rows, err := readTable(file.String(), memberColumns...)
		require.NoError(t, err)
		require.Len(t, rows, 2)
		require.Equal(t, want, rows[0].Cells)
	})
}
