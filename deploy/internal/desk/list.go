package desk

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/espejo-replica/espejo/gateway/client/reservaciones"
	"github.com/espejo-replica/espejo/internal/textfile"
)

var listColumns = []textfile.Column{
	{Name: "idReservacionPrivado", Aliases: []string{"id", "idReservacion"}},
	{Name: "replicaVersion", Aliases: []string{"version", "reservacionVersionReplica"}},
	{Name: "reservacionHashReplica", Aliases: []string{"hash"}},
}

var (
	// A row of three values where the header would be, as SELECT … INTO OUTFILE writes it.
	headerless = regexp.MustCompile(`^[" ]*\d+[" ]*([,;\t|])[" ]*\d+[" ]*[,;\t|][" ]*([[:xdigit:]]{64}|NULL|\\N|)[" ]*(\r|\n|$)`)
	// A whole number as a spreadsheet may show it: 500123, 500123.00 or 500,123.
	wholeNumber = regexp.MustCompile(`^(\d+|[1-9]\d{0,2}(?:[,.'’ \x{a0}\x{202f}]\d{3})+)(?:[.,]00?)?$`)
	// One, with three decimals, or a thousand?
	oneOrAThousand = regexp.MustCompile(`^\d{1,3}[.,]000$`)
	hexHash        = regexp.MustCompile(`^[[:xdigit:]]{64}$`)
)

// list reads the front desk's ids, versions and hashes, one reservation at a time.
type list struct {
	row func() (textfile.Row, error)
}

// newList tells JSON from CSV by the first character, since a pipe has no file name to go by.
func newList(text io.Reader) (*list, error) {
	buffered := bufio.NewReader(text)
	head, err := buffered.Peek(buffered.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	head, text = bytes.TrimLeft(head, " \r\n\t"), buffered
	if bytes.HasPrefix(head, []byte("{")) || bytes.HasPrefix(head, []byte("[")) {
		return &list{newJSONRows(text).next}, nil
	}
	addedLines := 0
	if match := headerless.FindSubmatch(head); match != nil {
		header := strings.Join([]string{"id", "version", "hash\n"}, string(match[1]))
		text, addedLines = io.MultiReader(strings.NewReader(header), text), 1
	}
	table, err := textfile.NewTable(text, listColumns...)
	if err != nil {
		return nil, err
	}
	return &list{func() (textfile.Row, error) {
		row, err := table.Next()
		row.Line -= addedLines
		return row, err
	}}, nil
}

// batch returns as many reservations as one call can check, and none at the end.
func (l *list) batch() ([]reservaciones.Expected, error) {
	batch := make([]reservaciones.Expected, 0, reservaciones.MaxIDs)
	for len(batch) < cap(batch) {
		row, err := l.row()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		expected, err := parseExpected(row.Cells)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", row.Line, err)
		}
		batch = append(batch, expected)
	}
	return batch, nil
}

func parseExpected(cells []string) (expected reservaciones.Expected, err error) {
	if expected.PrivateID, err = parseWhole("id", cells[0], 1); err != nil {
		return expected, err
	}
	if expected.Version, err = parseWhole("version", cells[1], 0); err != nil {
		return expected, err
	}
	switch hash := strings.ToLower(cells[2]); {
	case hash == "", hash == "null", hash == `\n`:
	case hexHash.MatchString(hash):
		expected.Hash = hash
	default:
		return expected, fmt.Errorf("the hash %.80q must be 64 hex digits, or empty", cells[2])
	}
	return expected, nil
}

func parseWhole(name, cell string, least int64) (int64, error) {
	if match := wholeNumber.FindStringSubmatch(cell); match != nil && !oneOrAThousand.MatchString(cell) {
		digits := strings.Map(func(r rune) rune {
			if r < '0' || r > '9' {
				return -1
			}
			return r
		}, match[1])
		if n, err := strconv.ParseInt(digits, 10, 32); err == nil && n >= least {
			return n, nil
		}
	}
	return 0, fmt.Errorf("the %s %.80q must be a whole number from %d to %d, in plain digits", name, cell, least, math.MaxInt32)
}
