package doctor

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/espejo-replica/espejo/internal/wire"
)

const fieldsCheck = "fields"

// comparison walks a payload beside the fields that its route takes. It compares names and nesting, not values.
type comparison struct {
	*report
	// told holds each difference once, however many rows of a list share it.
	told map[string]bool
}

// place is a dotted path, both as it is and with the lists' indexes left out.
type place struct{ path, general string }

func (p place) member(name string) place { return place{p.path + name + ".", p.general + name + "."} }
func (p place) item(key string) place    { return place{p.path + key + ".", p.general} }
func (p place) String() string           { return strings.TrimSuffix(p.path, ".") }

func (r *report) checkFields(fields []wire.Field, payload map[string]any) {
	c := comparison{r, map[string]bool{}}
	if c.object(place{}, fields, payload); len(c.told) == 0 {
		r.pass(fieldsCheck, "every field has the protocol's name and place")
	}
}

func (c comparison) tell(level level, at place, difference string) {
	if !c.told[at.general+difference] {
		c.told[at.general+difference] = true
		c.add(level, fieldsCheck, at.String()+" "+difference)
	}
}

func (c comparison) object(at place, fields []wire.Field, given map[string]any) {
	unknown := slices.DeleteFunc(slices.Sorted(maps.Keys(given)), func(name string) bool {
		return slices.ContainsFunc(fields, func(f wire.Field) bool { return f.Name == name })
	})
	var absent []string
	for _, f := range fields {
		if _, present := given[f.Name]; !present {
			absent = append(absent, f.Name)
		}
	}
	meant := pairNearMisses(unknown, absent)
	for _, f := range fields {
		switch value, present := given[f.Name]; {
		case meant[f.Name] != "":
			c.tell(failed, at.member(meant[f.Name]), "is not in the protocol, and "+f.Name+" is missing: probably the same field under another name")
			unknown = slices.DeleteFunc(unknown, func(name string) bool { return name == meant[f.Name] })
		case !present && f.Required:
			c.tell(failed, at.member(f.Name), "is missing")
		case value == nil && f.Required:
			c.tell(failed, at.member(f.Name), "is null, and must have a value")
		case value != nil && f.Members != nil:
			c.nested(at.member(f.Name), f, value)
		}
	}
	for _, name := range unknown {
		c.tell(warning, at.member(name), "is not in the protocol, and is ignored")
	}
}

func (c comparison) nested(at place, f wire.Field, value any) {
	items, isList := value.([]any)
	members, isObject := value.(map[string]any)
	switch keys := slices.Sorted(maps.Keys(members)); {
	case f.List && isList:
		for i, item := range items {
			c.nested(at.item(strconv.Itoa(i)), wire.Field{Members: f.Members}, item)
		}
	case f.Gaps && len(members) > 0 && !slices.ContainsFunc(keys, func(key string) bool { return !wire.IsIndex(key) }):
		for _, key := range keys {
			c.nested(at.item(key), wire.Field{Members: f.Members}, members[key])
		}
	case f.List:
		c.tell(failed, at, "must be a list")
	case isObject, isList && len(items) == 0: // PHP writes an empty object as []
		c.object(at, f.Members, members)
	default:
		c.tell(failed, at, "must be an object")
	}
}

// pairNearMisses gives, for absent fields, the unknown name that was probably meant for each. The closest pair first.
func pairNearMisses(unknown, absent []string) map[string]string {
	const farthest = 3
	meant, taken := map[string]string{}, map[string]bool{}
	for within := 0; within <= farthest; within++ {
		for _, name := range absent {
			for _, other := range unknown {
				if meant[name] == "" && !taken[other] && within <= len(name)/4 && withinEdits(fold(name), fold(other), within) {
					meant[name], taken[other] = other, true
				}
			}
		}
	}
	return meant
}

func fold(name string) string {
	return strings.ToLower(strings.NewReplacer("_", "", "-", "", " ", "").Replace(name))
}

// withinEdits tells whether b is a after at most so many letters are added, dropped or changed.
func withinEdits(a, b string, edits int) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" {
		return len(a)+len(b) <= edits
	}
	return edits > 0 && (withinEdits(a[1:], b, edits-1) || withinEdits(a, b[1:], edits-1) || withinEdits(a[1:], b[1:], edits-1))
}
