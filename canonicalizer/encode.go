package canonicalizer

import (
	"io"
	"strconv"
	"strings"
)

const (
	digits = "0123456789abcdef"
	// chunk is how much JSON is held at a time on its way to a hash.
	chunk = 4096
)

// An encoder writes canonical JSON to a writer that cannot fail: a hash or a buffer.
type encoder struct {
	to  io.Writer
	out []byte
}

func newEncoder(to io.Writer) *encoder { return &encoder{to, make([]byte, 0, chunk+1024)} }

func (e *encoder) flush() {
	_, _ = e.to.Write(e.out)
	e.out = e.out[:0]
}

func (e *encoder) snapshot(s *Snapshot) {
	separator := byte('{')
	for i, t := range contracts[s.version] {
		e.out = append(appendText(append(e.out, separator), t.Name), ':')
		e.rows(s.rows[i])
		separator = ','
	}
	e.out = append(e.out, '}')
	e.flush()
}

func (e *encoder) rows(rows []Row) {
	e.out = append(e.out, '[')
	for i, row := range rows {
		if i > 0 {
			e.out = append(e.out, ',')
		}
		if e.out = row.appendJSON(e.out, len(row.list.Fields)); len(e.out) >= chunk {
			e.flush()
		}
	}
	e.out = append(e.out, ']')
	e.flush()
}

// appendJSON writes the first n fields as an object.
func (r Row) appendJSON(out []byte, n int) []byte {
	separator := byte('{')
	l, nulls := r.list, r.list.cells[r.at]
	for i, cell := range l.cells[r.at+1:][:n] {
		out = append(append(out, separator), l.labels[i]...)
		switch {
		case nulls&1 != 0:
			out = append(out, "null"...)
		case l.Fields[i].Kind.isInteger():
			out = appendInt(out, cell)
		default:
			out = appendText(out, l.text(cell))
		}
		separator, nulls = ',', nulls>>1
	}
	return append(out, '}')
}

// appendInt spares ids, years and most amounts the cost of strconv's generality.
func appendInt(out []byte, n int64) []byte {
	switch {
	case n < 0 || n >= 1e6:
		return strconv.AppendInt(out, n, 10)
	case n < 10:
		return append(out, digits[n])
	case n >= 100:
		out, n = appendInt(out, n/100), n%100
	}
	return append(out, digits[n/10], digits[n%10])
}

// appendText quotes text as json_encode does with JSON_UNESCAPED_UNICODE and JSON_UNESCAPED_SLASHES.
func appendText(out []byte, text string) []byte {
	out = append(out, '"')
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case plain[c]:
			out = append(out, c)
		case c < ' ' || c == '"' || c == '\\':
			if j := strings.IndexByte("\"\\\b\f\n\r\t", c); j >= 0 {
				out = append(out, '\\', `"\bfnrt`[j])
			} else {
				out = append(out, '\\', 'u', '0', '0', digits[c>>4], digits[c&15])
			}
		case strings.HasPrefix(text[i:], "\u2028"):
			out, i = append(out, `\u2028`...), i+2
		case strings.HasPrefix(text[i:], "\u2029"):
			out, i = append(out, `\u2029`...), i+2
		default:
			out = append(out, c)
		}
	}
	return append(out, '"')
}
