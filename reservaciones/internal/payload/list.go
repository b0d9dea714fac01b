package payload

import (
	"fmt"

	"github.com/espejo-replica/espejo/internal/wire"
)

const notAList = "Debe ser una lista."

// List reads a list of up to most items. The result is not nil, though it may be empty.
//
// PHP writes a list that has gaps as an object. Its items are taken in the order in which they
// come, which is PHP's own, and a fault's path has the item's key.
func List[T any](r *Reader, most int, read func(*Reader, *T)) []T {
	items, count := []T{}, 0
	item := func(at step, repeated bool) {
		if count++; count > most || r.faults.Full() {
			r.Skip()
			return
		}
		items = append(items, *new(T))
		r.path = append(r.path, at)
		if repeated {
			r.Fail(repeatedKey)
		}
		read(r, &items[len(items)-1])
		r.path = r.path[:len(r.path)-1]
	}
	switch r.peek() {
	case '[':
		for r.token(); r.more(']'); {
			item(step{index: count}, false)
		}
		r.token()
	case '{':
		if !r.indexed(item) {
			r.Fail(notAList)
			return items[:0]
		}
	default:
		r.Skip()
		r.Fail(notAList)
	}
	if count > most {
		r.Fail(fmt.Sprintf("Tiene %d elementos, y se admiten %d.", count, most))
	}
	return items
}

// indexed reads an object's values as items, and tells whether it had keys and all were indexes.
func (r *Reader) indexed(item func(at step, repeated bool)) bool {
	seen, numeric := map[string]bool{}, true
	for r.token(); r.more('}'); {
		key := string(unquote(r.value()))
		if numeric = numeric && wire.IsIndex(key); !numeric {
			r.Skip()
			continue
		}
		item(step{key: key}, seen[key])
		seen[key] = true
	}
	r.token()
	return numeric && len(seen) > 0
}
