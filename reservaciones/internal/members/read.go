package members

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/mail"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/textfile"
)

const maxProblems = 100

// Entry is one row of a members file. An empty value means that the file gives none.
type Entry struct {
	Line                       int
	Number, Name, Email, State string
	// Exact says that the number did not come through a spreadsheet.
	Exact bool
}

// Problem is a bad row, with its remedy.
type Problem struct {
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// RowsError lists the first bad rows of a file.
type RowsError []Problem

func (r RowsError) Error() string {
	var text strings.Builder
	text.WriteString("nothing was imported; mend these rows and try again:")
	for _, problem := range r {
		fmt.Fprintf(&text, "\n  line %d: %s", problem.Line, problem.Message)
	}
	if len(r) >= maxProblems {
		text.WriteString("\n  later rows were not checked")
	}
	return text.String()
}

func (r *RowsError) addf(line int, format string, args ...any) {
	if len(*r) < maxProblems {
		*r = append(*r, Problem{line, fmt.Sprintf(format, args...)})
	}
}

var fileColumns = []textfile.Column{
	{Name: "membresiaNo", Aliases: []string{"No. de membresía", "No. membresía", "Número de membresía", "No. de socio", "No. socio", "Número de socio"}},
	{Name: "nombre", Optional: true, Aliases: []string{"membresiaNombre", "Nombre completo", "Nombre del socio"}},
	{Name: "correo", Optional: true, Aliases: []string{"membresiaCorreo", "Correo electrónico", "E-mail"}},
	{Name: "estado", Optional: true, Aliases: []string{"membresiaEstado", "Estatus", "Activo"}},
}

// File is a members file that has no bad row.
type File struct {
	Entries []Entry
	// Columns names those that were read, and Ignored the file's others.
	Columns, Ignored []string
}

// Read checks a whole members file against the columns of wd_membresia. Bad rows are a RowsError.
func Read(text io.Reader, limits portal.Limits) (File, error) {
	table, err := textfile.NewTable(text, fileColumns...)
	if err != nil {
		return File{}, err
	}
	reader := fileReader{File: File{Ignored: table.Ignored()}, limits: limits, seen: map[string]int{}}
	for i, column := range fileColumns {
		if table.Has(i) {
			reader.Columns = append(reader.Columns, column.Name)
		}
	}
	for len(reader.problems) < maxProblems {
		row, err := table.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return File{}, err
		}
		reader.add(row)
	}
	if reader.problems != nil {
		return File{}, reader.problems
	}
	return reader.File, nil
}

type fileReader struct {
	File
	limits   portal.Limits
	seen     map[string]int // index in Entries, by collationKey
	problems RowsError
}

func (r *fileReader) add(row textfile.Row) {
	for i, cell := range row.Cells {
		row.Cells[i] = norm.NFC.String(cell) // a Mac may write ñ as n and a tilde
	}
	r.keep(Entry{
		Line:   row.Line,
		Number: r.number(row.Line, row.Cells[0], len(r.Columns) > 1 && strings.Join(row.Cells[1:], "") == ""),
		Name:   r.name(row.Line, row.Cells[1]),
		Email:  r.email(row.Line, row.Cells[2]),
		State:  r.state(row.Line, row.Cells[3]),
	})
}

// keep adds an entry, unless it repeats one.
func (r *fileReader) keep(entry Entry) {
	key := collationKey(entry.Number)
	index, repeated := r.seen[key]
	if !repeated || key == "" {
		r.seen[key] = len(r.Entries)
		r.Entries = append(r.Entries, entry)
		return
	}
	first, line := r.Entries[index], entry.Line
	if entry.Line = first.Line; entry != first {
		r.problems.addf(line, "member %q is also on line %d, with other data: keep one row", entry.Number, first.Line)
	}
}

var (
	// What a spreadsheet makes of a number whose column is not text: 1.2E+11, 1001.00, 1,001, 05-ene, 1/5/2027.
	reformatted  = regexp.MustCompile(`(?i)^(?:\d+(?:[.,]\d+)?E[+-]\d+|\d+[.,]00?|\d{1,3}(?:,\d{3})+(?:\.0+)?|\d\d?/\d\d?/\d{4}|\d\d?-(?:ene|feb|mar|abr|may|jun|jul|ago|sep|oct|nov|dic|jan|apr|aug|dec)\.?)$`)
	cellError    = regexp.MustCompile(`^#(?:#+|N/[AD]|[¡¿]?[A-Z/0]+[!?])$`)
	alphanumeric = regexp.MustCompile(`[\pL\pN]`)
	totalsLabel  = regexp.MustCompile(`(?i)^(?:gran |grand |sub)?total(?:es|s)?\b`)
)

// number reads membresiaNo. Alone in a row that could have more, a word or a sentence is a heading or a footer.
func (r *fileReader) number(line int, cell string, alone bool) string {
	number := strings.TrimSpace(strings.TrimPrefix(cell, "'")) // how a spreadsheet is told to keep leading zeros
	switch {
	case number == "":
		r.problems.addf(line, "membresiaNo is empty: fill it in, or delete the row")
	case reformatted.MatchString(number):
		r.problems.addf(line, "membresiaNo %q was reformatted by the spreadsheet: format the column as Text, type it again and save", number)
	case totalsLabel.MatchString(number):
		r.problems.addf(line, "%q is a row of totals, not a member: delete the row", number)
	case strings.ContainsAny(number, ",;|"):
		r.problems.addf(line, "membresiaNo %q holds several cells: use the header's separator in every row", number)
	case !alphanumeric.MatchString(number), alone && (strings.Contains(number, " ") || !strings.ContainsFunc(number, unicode.IsDigit)):
		r.problems.addf(line, "%q looks like a note, not a member: delete the row, or fill in its other cells", number)
	default:
		return r.fit(line, "membresiaNo", "membresiaNo", number)
	}
	return ""
}

// name replaces what its column cannot hold, as in any free text.
func (r *fileReader) name(line int, cell string) string {
	return r.limits.Column(portal.Members, "membresiaNombre").Fit(r.fit(line, "nombre", "membresiaNombre", strings.Join(strings.Fields(cell), " ")))
}

func (r *fileReader) email(line int, cell string) string {
	if address, err := mail.ParseAddress(cell); cell != "" && (err != nil || address.Address != cell) {
		r.problems.addf(line, "correo %q is not one e-mail address: write one such as socio@example.com, or leave the cell empty", cell)
		return ""
	}
	return r.fit(line, "correo", "membresiaCorreo", cell)
}

// answers are the states of a column that asks whether the member is active.
var answers = map[string]string{"1": "activo", "sí": "activo", "si": "activo", "0": "inactivo", "no": "inactivo"}

func (r *fileReader) state(line int, cell string) string {
	admitted := r.limits.Column(portal.Members, "membresiaEstado").Enum
	masculine := cmp.Or(answers[strings.ToLower(cell)], strings.Replace(strings.ToLower(cell), "activa", "activo", 1))
	if at := slices.IndexFunc(admitted, func(state string) bool { return strings.EqualFold(state, cell) || strings.EqualFold(state, masculine) }); at >= 0 {
		return admitted[at]
	}
	if cell != "" {
		r.problems.addf(line, "estado %q is unknown: write %s", cell, strings.Join(admitted, " or "))
	}
	return ""
}

func (r *fileReader) fit(line int, name, column, cell string) string {
	limit := r.limits.Column(portal.Members, column)
	identifies := name != "nombre" // a name is never looked up, and some scripts need invisible marks
	switch {
	case cellError.MatchString(cell):
		r.problems.addf(line, "%s holds the spreadsheet error %q: mend the cell", name, cell)
	case strings.ContainsFunc(cell, func(r rune) bool { return unicode.IsControl(r) || r == '\ufeff' || r == '\u200b' }),
		identifies && strings.ContainsFunc(cell, invisible):
		r.problems.addf(line, "%s %q holds an invisible character: type it again, or name the file's --encoding", name, cell)
	case identifies && !limit.Holds(cell):
		r.problems.addf(line, "%s %q has a character that the portal's column, in %s, cannot hold: type it again", name, cell, limit.Charset)
	case utf8.RuneCountInString(cell) > limit.Width:
		r.problems.addf(line, "%s is longer than %d characters: shorten it", name, limit.Width)
	}
	return cell
}

// invisible tells whether a character shows as nothing, or passes for a space.
func invisible(r rune) bool {
	const brailleBlank = '\u2800'
	return r == brailleBlank || r != ' ' && unicode.In(r, unicode.Cf, unicode.Z, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// collationKey is equal for numbers that MySQL's unique index takes for one: it ignores case and accents.
func collationKey(number string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(strings.TrimRight(number, " ")))
}
