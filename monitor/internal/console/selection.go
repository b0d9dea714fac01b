package console

import (
	"fmt"
	"strings"
)

// maxSelected bounds the work that one form can ask for.
const maxSelected = 500_000

// selectionOf spells descending ids as runs, such as "125-125.120-1", so that a form can carry the very
// incidents that a person saw. It is empty if they do not fit.
func selectionOf(ids []int64) string {
	var runs []string
	for first := 0; first < len(ids); {
		last := first
		for last+1 < len(ids) && ids[last+1] == ids[last]-1 {
			last++
		}
		runs, first = append(runs, fmt.Sprintf("%d-%d", ids[first], ids[last])), last+1
	}
	if selection := strings.Join(runs, "."); len(selection) < maxForm/2 && len(ids) <= maxSelected {
		return selection
	}
	return ""
}

// selected reads a selection, which is never empty.
func selected(selection string) (ids []int64, err error) {
	for run := range strings.SplitSeq(selection, ".") {
		var high, low int64
		if _, err := fmt.Sscanf(run, "%d-%d", &high, &low); err != nil || low < 1 || high < low || high-low >= int64(maxSelected-len(ids)) {
			return nil, errBadForm
		}
		for id := high; id >= low; id-- {
			ids = append(ids, id)
		}
	}
	return ids, nil
}
