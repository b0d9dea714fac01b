package reservaciones_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/espejo-replica/espejo/internal/dbtest"
)

const (
	cleanMembers = "membresiaNo,nombre,correo,estado\n007,\"Peña, José\",jose@example.com,Activo\nA-12,María Núñez,,Inactivo\n"
	listMembers  = "SELECT membresiaNo, membresiaNombre, membresiaCorreo, membresiaEstado FROM wd_membresia ORDER BY idMembresia"
)

func importMembers(t *testing.T, db *dbtest.Database, file string, flags ...string) (code int, output string) {
	t.Helper()
	return run(t, db, file, append([]string{"members", "import", "-"}, flags...)...)
}

func encoded(t *testing.T, as encoding.Encoding, text string) string {
	t.Helper()
	bytes, err := as.NewEncoder().String(text)
	require.NoError(t, err)
	return bytes
}

func TestAMembersFileIsReadHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	const semicolons = "membresiaNo;nombre;correo;estado\r\n007;Peña, José;jose@example.com;Activo\r\nA-12;María Núñez;;Inactivo\r\n"
	files := map[string][]string{
		"clean":         {cleanMembers},
		"CSV UTF-8":     {"\ufeff" + semicolons},
		"CSV (Windows)": {encoded(t, charmap.Windows1252, semicolons), "--encoding", "windows-1252"},
		"CSV (Mac)":     {encoded(t, charmap.Macintosh, strings.ReplaceAll(cleanMembers, "\n", "\r")), "--encoding", "macintosh"},
		"Unicode text":  {encoded(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), strings.ReplaceAll(semicolons, ";", "\t"))},
		"a separator line, a title and empty rows": {
			"sep=;\r\nPadrón de socios, 2027;;;\r\n;;;\r\n" + strings.Replace(semicolons, "Activo\r\n", "Activo\r\n;;;\r\n\r\n", 1) + ";;;\r\n",
		},
		"other headings, order and columns": {
			"ESTATUS;Teléfono;Correo electrónico; No. de Membresía ;NOMBRE;\nactivo;555;jose@example.com;007;Peña, José;\nINACTIVA;;;A-12;María Núñez;",
		},
		"zeros kept by a formula or a mark": {strings.Replace(cleanMembers, "007", `"=""007"""`, 1) + "'007,\"Peña, José\",jose@example.com,Activo\n"},
		"padding, line breaks and loose accents": {
			"membresiaNo, nombre, correo, estado\n007\u00a0, \"Pen\u0303a,\n  José\", jose@example.com ,\n A-12 ,María  Núñez,,Inactivo",
		},
	}
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		for name, file := range files {
			code, output := importMembers(t, db, file[0], file[1:]...)
			require.Zero(t, code, "%s: %s", name, output)
			assert.Equal(t, []string{"007|Peña, José|jose@example.com|Activo", "A-12|María Núñez|NULL|Inactivo"}, db.Rows(t, listMembers), name)
			db.Exec(t, "DELETE FROM wd_membresia")
		}
	})
}

func TestABadMembersFileImportsNothingAndGivesTheLineAndTheRemedy(t *testing.T) {
	t.Parallel()
	const good = "Socios\n\nmembresiaNo,nombre,correo,estado\n2001,Ana,,\n"
	files := map[string]string{
		encoded(t, charmap.Windows1252, good+"2002,Peña,,"): "line 5 is not UTF-8.*--encoding windows-1252",
		"PK\x03\x04\x14\x00\x06\x00":                        "save the file as CSV",
		"":                                                  "the first row must name membresiaNo",
		"nombre,correo\nAna,a@example.com":                  "line 1: the header lacks membresiaNo",
		"membresiaNo,correo,Correo\n1,,":                    "line 1: both .* keep one",
		good + ",Luis,,":                                    "line 5: membresiaNo is empty: fill it in",
		good + "1.2E+11,Luis,,":                             "line 5: .* format the column as Text",
		good + "05-ene,Luis,,":                              "line 5: .* format the column as Text",
		good + "7,Luis,,":                                   `line 5: .*"007" without its zeros: format the column as Text`,
		good + "Total,1,,":                                  "line 5: .* delete the row",
		good + "Página 1 de 3,,,":                           "line 5: .* looks like a note.* delete the row",
		good + "Inactivos\n2002,,,\n-----,-----,,":          "line 5: .* looks like a note.*\n  line 7: .* looks like a note",
		good + "2002;Luis;;":                                "line 5: .* use the header's separator",
		good + "2002,Peña, Luis,l@example.com,Activo":       "line 5 has 5 cells.* put quotes around",
		good + "2002,\"Luis,,\n2003,Eva,,":                  "line 5 opens a quote that is never closed",
		good + "2002,#N/D,,":                                "line 5: nombre holds the spreadsheet error",
		good + "2002,Luis,luis(at)example.com,":             "line 5: correo .* write one such as",
		good + "2002,Luis,,Jalisco":                         "line 5: estado .* write Activo or Inactivo",
		good + "2001,Otra,,":                                "line 5: .* also on line 4.* keep one row",
		good + "Á-12,Luis,,":                                "line 5: .* write it as the portal has it",
		good + strings.Repeat("9", 21) + ",,,\n,x,,":        "line 5: .* longer than 20 characters: shorten it\n  line 6",
	}
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		code, output := importMembers(t, db, cleanMembers)
		require.Zero(t, code, output)
		before := db.Rows(t, listMembers)
		for file, want := range files {
			code, output := importMembers(t, db, file)
			assert.Equal(t, 1, code, file)
			assert.Regexp(t, want, output)
			require.Equal(t, before, db.Rows(t, listMembers), file)
		}
	})
}

func TestAnImportAddsAndUpdatesAndRemovesNothing(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		code, output := importMembers(t, db, cleanMembers)
		require.Zero(t, code, output)
		before := db.Rows(t, listMembers)

		const next = "membresiaNo;correo\na-12;maria@example.com\n007;\n7;o'hara@example.com\n"
		_, output = importMembers(t, db, next, "--dry-run", "--json")
		assert.JSONEq(t, `{"added": 1, "updated": 1, "unchanged": 1, "dryRun": true, "columns": ["membresiaNo", "correo"], "problems": []}`, output)
		assert.Equal(t, before, db.Rows(t, listMembers))

		for _, want := range []string{"1 added, 1 updated, 1 unchanged", "0 added, 0 updated, 3 unchanged"} {
			_, output = importMembers(t, db, next)
			assert.Contains(t, output, want)
		}
		assert.Equal(t, []string{before[0], "A-12|María Núñez|maria@example.com|Inactivo", "7|NULL|o'hara@example.com|Activo"}, db.Rows(t, listMembers))
	})
}

func TestAnImportOfManyBatchesIsAllOrNothing(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		file := []byte("membresiaNo,nombre\n1001,Otro nombre\n")
		for number := range 3000 {
			file = fmt.Appendf(file, "S%d,Socio\n", number)
		}
		trigger := `CREATE TRIGGER averia BEFORE INSERT ON wd_membresia FOR EACH ROW
			BEGIN IF NEW.membresiaNo = 'S2999' THEN SIGNAL SQLSTATE '45000'; END IF; END`
		if db.SQLite() {
			trigger = "CREATE TRIGGER averia BEFORE INSERT ON wd_membresia WHEN NEW.membresiaNo = 'S2999' BEGIN SELECT RAISE(FAIL, 'no'); END"
		}
		db.WithPortal(t).Script(t, trigger)
		before := db.Rows(t, listMembers)
		code, _ := importMembers(t, db, string(file))
		assert.Equal(t, 1, code)
		assert.Equal(t, before, db.Rows(t, listMembers))

		db.Script(t, "DROP TRIGGER averia")
		_, output := importMembers(t, db, string(file))
		assert.Contains(t, output, "3000 added, 1 updated")
		assert.Equal(t, 3020, count(t, db, "wd_membresia"))
	})
}

func TestAnImportReplacesInANameWhatItsColumnLacksAndRefusesItInANumber(t *testing.T) {
	t.Parallel()
	db := dbtest.MySQL(t).WithPortal(t)
	db.Script(t, "ALTER TABLE wd_membresia CONVERT TO CHARACTER SET utf8mb3")
	code, output := run(t, db, "membresiaNo,nombre\n2001🌙,Ana\n", "members", "import", "-")
	assert.Equal(t, 1, code)
	assert.Contains(t, output, "cannot hold")
	code, output = run(t, db, "membresiaNo,nombre\n2001,Peña 🌙\n", "members", "import", "-")
	require.Zero(t, code, output)
	assert.Equal(t, []string{"2001|Peña ?"}, db.Rows(t, "SELECT membresiaNo, membresiaNombre FROM wd_membresia WHERE idMembresia > 20"))
}

func TestAnImportNamesWhatItIgnoredAndReadsYesAndNo(t *testing.T) {
	t.Parallel()
	db := dbtest.SQLite(t).WithPortal(t)
	_, output := importMembers(t, db, "membresiaNo,Teléfono,Activo,Baja\nA1,555,1,\nA2,,0,\nA3,,Sí,\nA4,,no,\n")
	assert.Contains(t, output, "Columns read: membresiaNo, estado. Columns ignored: Teléfono, Baja.")
	assert.Equal(t, []string{"Activo", "Inactivo", "Activo", "Inactivo"}, db.Rows(t, "SELECT membresiaEstado FROM wd_membresia WHERE membresiaNo LIKE 'A%' ORDER BY membresiaNo"))
}
