package canonicalizer

// compare orders two rows of one catalogue by their first n fields: null first, then integers by
// value and text by its bytes.
func (r Row) compare(other Row, n int) int {
	a, b := r.list.cells[r.at:], other.list.cells[other.at:]
	nulls := a[0] | b[0]
	for i := 0; i < n; i, nulls = i+1, nulls>>1 {
		switch x, y := a[1+i], b[1+i]; {
		case nulls&1 != 0:
			if r.isNull(i) != other.isNull(i) {
				return sign(r.isNull(i))
			}
		case r.list.Fields[i].Kind.isInteger():
			if x != y {
				return sign(x < y)
			}
		case r.list.text(x) != other.list.text(y):
			return sign(r.list.text(x) < other.list.text(y))
		}
	}
	return 0
}

func sign(less bool) int {
	if less {
		return -1
	}
	return 1
}

// sorted returns the rows in key order. Those with equal keys stay in the order they came, as in PHP.
func (l *list) sorted() []Row {
	n := len(l.cells) / l.stride()
	starts := make([]int, 2*n)
	for i := range starts[:n] {
		starts[i] = i * l.stride()
	}
	l.mergeSort(starts[:n], starts[n:])
	rows := make([]Row, n)
	for i := range rows {
		rows[i] = Row{l, starts[i]}
	}
	return rows
}

// mergeSort is stable and makes fewer comparisons than package sort, which was a fifth of a parse.
func (l *list) mergeSort(starts, scratch []int) {
	if len(starts) < 2 {
		return
	}
	right := len(starts) / 2
	l.mergeSort(starts[:right], scratch)
	l.mergeSort(starts[right:], scratch)
	left := scratch[:copy(scratch, starts[:right])]
	for out := 0; len(left) > 0; out++ {
		if right < len(starts) && (Row{l, starts[right]}).compare(Row{l, left[0]}, l.keys) < 0 {
			starts[out], right = starts[right], right+1
		} else {
			starts[out], left = left[0], left[1:]
		}
	}
}
