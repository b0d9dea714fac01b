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

// byKey sorts stably, as PHP does: rows with equal keys stay in the order they came.
type byKey []Row

func (s byKey) Len() int      { return len(s) }
func (s byKey) Swap(i, j int) { s[i], s[j] = s[j], s[i] }
func (s byKey) Less(i, j int) bool {
	if c := s[i].compare(s[j], s[i].list.keys); c != 0 {
		return c < 0
	}
	return s[i].at < s[j].at
}
