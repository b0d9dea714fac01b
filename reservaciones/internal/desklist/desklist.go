// Package desklist reads the front desk's list of its reservations: id, member and dates.
package desklist

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/espejo-replica/espejo/internal/textfile"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// Row is one reservation of the front desk. Dates are YYYY-MM-DD.
type Row struct {
	Pointer                    store.Pointer
	Member, Arrival, Departure string
}

var columns = []textfile.Column{
	{Name: "idReservacionPrivado", Aliases: []string{"id", "idReservacion"}},
	{Name: "membresiaNo", Aliases: []string{"member", "membresía", "socio", "No. de membresía", "Número de membresía", "No. de socio", "Número de socio"}},
	{Name: "reservacionFechaLlegada", Aliases: []string{"arrival", "llegada", "fechaLlegada", "Fecha de llegada"}},
	{Name: "reservacionFechaSalida", Aliases: []string{"departure", "salida", "fechaSalida", "Fecha de salida"}},
}

// written is a row whose dates may depend on the order of the whole file.
type written struct {
	line    int
	pointer store.Pointer
	member  string
	dates   [2]textfile.Date
}

// Read returns each reservation once, or names the first bad line. Where no order is given, the
// first date that is real in only one decides it for the file.
func Read(text io.Reader, order textfile.DateOrder) ([]Row, error) {
	table, err := textfile.NewTable(text, columns...)
	if err != nil {
		return nil, err
	}
	var lines []written
	for {
		row, err := table.Next()
		if errors.Is(err, io.EOF) {
			return settle(lines, order)
		} else if err != nil {
			return nil, err
		}
		w, err := parse(row)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", row.Line, err)
		}
		lines, order = append(lines, w), cmp.Or(order, w.dates[0].Order(), w.dates[1].Order())
	}
}

func parse(row textfile.Row) (w written, err error) {
	id, err := textfile.Whole("id", row.Cells[0], 1)
	if err != nil {
		return w, err
	}
	// An apostrophe is how a spreadsheet is told to keep leading zeros.
	w = written{line: row.Line, pointer: store.Pointer(id), member: norm.NFC.String(strings.TrimPrefix(row.Cells[1], "'"))}
	if w.member == "" {
		return w, errors.New("the member is empty: fill it in, or delete the row")
	}
	for i, name := range [...]string{"arrival", "departure"} {
		if w.dates[i], err = textfile.ParseDate(row.Cells[2+i]); err != nil {
			return w, fmt.Errorf("the %s %w", name, err)
		}
	}
	return w, nil
}

func settle(lines []written, order textfile.DateOrder) (rows []Row, err error) {
	first := make(map[store.Pointer]int, len(lines))
	for i, w := range lines {
		row := w.in(order)
		switch earlier, repeated := first[w.pointer]; {
		case (row.Arrival == "" || row.Departure == "") && order == "":
			return nil, fmt.Errorf("line %d: the arrival and departure may have the day or the month first: give --dates dmy or --dates mdy", w.line)
		case row.Arrival == "" || row.Departure == "":
			return nil, fmt.Errorf("line %d: a date is not in the file's order, %s: write every date as 2027-03-12", w.line, order)
		case row.Departure < row.Arrival:
			return nil, fmt.Errorf("line %d: the departure, %s, is before the arrival, %s", w.line, row.Departure, row.Arrival)
		case !repeated:
			rows, first[w.pointer] = append(rows, row), i
		case row != lines[earlier].in(order):
			return nil, fmt.Errorf("line %d: the id %d is also on line %d, with other data: keep one row", w.line, w.pointer, lines[earlier].line)
		}
	}
	if len(rows) == 0 {
		return nil, errors.New("it has a header and no reservations")
	}
	return rows, nil
}

func (w written) in(order textfile.DateOrder) Row {
	return Row{w.pointer, w.member, w.dates[0].In(order), w.dates[1].In(order)}
}
