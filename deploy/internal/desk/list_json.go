package desk

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/espejo-replica/espejo/internal/textfile"
)

// jsonRows reads objects one after another, on one line each or not, alone or in an array.
type jsonRows struct {
	decoder   *jsontext.Decoder
	lines     *newlineCounter
	keys      []string // of the last object: the next nearly always has the same
	positions []int
}

type newlineCounter int

func (n *newlineCounter) Write(text []byte) (int, error) {
	*n += newlineCounter(bytes.Count(text, []byte{'\n'}))
	return len(text), nil
}

func newJSONRows(text io.Reader) *jsonRows {
	lines := new(newlineCounter)
	return &jsonRows{decoder: jsontext.NewDecoder(io.TeeReader(text, lines)), lines: lines}
}

// line is where the decoder's next token starts, or its last one ends.
func (j *jsonRows) line(next bool) int {
	unread := j.decoder.UnreadBuffer()
	if next {
		unread = bytes.TrimLeft(unread, ", \t\r\n")
	}
	return int(*j.lines) - bytes.Count(unread, []byte{'\n'}) + 1
}

func (j *jsonRows) next() (textfile.Row, error) {
	for {
		token, err := j.decoder.ReadToken()
		if err != nil {
			return textfile.Row{}, j.locate(err)
		}
		switch kind := token.Kind(); {
		case kind == '{':
			return j.object()
		case kind != '[' && kind != ']':
			return textfile.Row{}, fmt.Errorf("line %d: each reservation must be a JSON object", j.line(false))
		}
	}
}

func (j *jsonRows) locate(err error) error {
	var syntax *jsontext.SyntacticError
	if errors.As(err, &syntax) {
		return fmt.Errorf("line %d is not valid JSON: %w", j.line(true), syntax.Err)
	}
	return err
}

func (j *jsonRows) object() (textfile.Row, error) {
	row := textfile.Row{Line: j.line(false)}
	keys, values, err := j.members()
	if err != nil {
		return row, j.locate(err)
	}
	if err := j.findColumns(keys); err != nil {
		return row, fmt.Errorf("line %d: %w", row.Line, err)
	}
	for _, position := range j.positions {
		row.Cells = append(row.Cells, values[position])
	}
	return row, nil
}

// members gives each value as text: a number as written, and null as "null".
func (j *jsonRows) members() (keys, values []string, err error) {
	for {
		key, err := j.decoder.ReadToken()
		if err != nil || key.Kind() == '}' {
			return keys, values, err
		}
		keys = append(keys, key.String())
		value, err := j.decoder.ReadValue()
		if err == nil && value.Kind() == '"' {
			value, err = jsontext.AppendUnquote(nil, value)
		}
		if err != nil {
			return nil, nil, err
		}
		values = append(values, strings.TrimSpace(string(value)))
	}
}

func (j *jsonRows) findColumns(keys []string) error {
	if j.positions != nil && slices.Equal(keys, j.keys) {
		return nil
	}
	positions := make([]int, len(listColumns))
	for i, column := range listColumns {
		var err error
		if positions[i], err = column.Find(keys); err != nil {
			return err
		}
		if positions[i] < 0 {
			return fmt.Errorf("the object lacks %s (or %s)", column.Name, column.Aliases[0])
		}
	}
	j.keys, j.positions = keys, positions
	return nil
}
