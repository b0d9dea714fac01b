package desk

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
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
	hexHash    = regexp.MustCompile(`^[[:xdigit:]]{64}$`)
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
	if expected.PrivateID, err = textfile.Whole("id", cells[0], 1); err != nil {
		return expected, err
	}
	if expected.Version, err = textfile.Whole("version", cells[1], 0); err != nil {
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
