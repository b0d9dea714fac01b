package canonicalizer

import (
	"strings"
	"unicode/utf8"
)

// A list stores one catalogue's rows, in the order they came, in three flat buffers: a few
// allocations whatever their number, and no pointers for the collector to follow.
type list struct {
	*table
	// cells has, for each row, a bit mask of its nulls and then one cell for each field: the
	// integer itself, or the index in ends of its text.
	cells []int64
	ends  []int // where each text ends; it starts where the one before it ends
	texts strings.Builder
}

func (l *list) stride() int { return 1 + len(l.Fields) }

// newRow adds a row whose fields must then each be set.
func (l *list) newRow() Row {
	row := Row{l, len(l.cells)}
	if l.ends == nil {
		l.ends = make([]int, 1, 64)
		l.texts.Grow(512)
	}
	if row.at == cap(l.cells) {
		l.cells = append(make([]int64, 0, 2*row.at+32*l.stride()), l.cells...)
	}
	l.cells = l.cells[:row.at+l.stride()]
	l.cells[row.at] = 0
	return row
}

// reset forgets the rows, which nothing may refer to.
func (l *list) reset() {
	l.cells, l.ends = l.cells[:0], l.ends[:1]
	l.texts.Reset()
}

// set stores the canonical form of v in field i. With err there is no such form; with loss there
// is one, but it is not what v said.
func (r Row) set(i int, v *scalar) (loss, err error) {
	kind := r.list.Fields[i].Kind
	switch {
	case v.is == phpArray:
		return nil, ErrNotScalar
	case kind.isInteger():
		return r.setInteger(i, kind, v), nil
	case kind == Amount:
		var buffer [32]byte
		amount, loss := v.toFloat()
		r.setText(i, appendAmount(buffer[:0], amount))
		return loss, nil
	}
	text := v.trimmed()
	if kind == Date && len(text) > 10 {
		if text = text[:10]; !utf8.Valid(text) {
			return nil, ErrEncoding
		}
	}
	if kind != Text && len(text) == 0 || kind == Date && string(text) == "0000-00-00" {
		r.setNull(i)
		return nil, nil
	}
	r.setText(i, text)
	if v.is == phpNull {
		return ErrMissing, nil
	}
	return nil, nil
}

func (r Row) setInteger(i int, kind Kind, v *scalar) (loss error) {
	if kind != Integer && (v.is == phpNull || v.is == phpString && len(v.text) == 0) {
		r.setNull(i)
		return nil
	}
	n, loss := v.toInt()
	r.list.cells[r.at+1+i] = n
	if kind == Year && n == 0 {
		r.setNull(i)
	}
	return loss
}

func (r Row) setText(i int, text []byte) {
	l := r.list
	l.texts.Write(text)
	l.cells[r.at+1+i] = int64(len(l.ends))
	l.ends = append(l.ends, l.texts.Len())
}

func (r Row) setNull(i int) { r.list.cells[r.at] |= 1 << (i & 63) }

func (r Row) isNull(i int) bool { return r.list.cells[r.at]>>(i&63)&1 != 0 }

func (r Row) integer(i int) int64 { return r.list.cells[r.at+1+i] }

func (l *list) text(cell int64) string { return l.texts.String()[l.ends[cell-1]:l.ends[cell]] }
