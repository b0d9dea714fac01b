package judge

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/espejo-replica/espejo/internal/incident"
)

// longestKey cuts a key of PHP's before it is shown.
const longestKey = 60

type object = map[string]jsontext.Value

// Comparison says how far Espejo's JSON must match PHP's. Every key of PHP's must be there, with a value
// of the same type. A null fits any type, and keys that only Espejo has do no harm.
type Comparison struct {
	// Values makes the values count too, but for those of the Ignored keys.
	Values  bool
	Ignored []string
	// IDs are the keys by which the items of lists are paired. Without one, an item is paired by its place.
	IDs []string
}

// Shape compares the keys and types of PHP's reply with those of Espejo's.
func Shape[Body any](c Case, ours Body) []Finding {
	text, _ := json.Marshal(ours, jsontext.AllowInvalidUTF8(true)) // a reply's type always marshals
	if !jsontext.Value(c.Reply).IsValid() {
		return inReply("PHP's reply is not JSON")
	}
	return Comparison{}.Compare("", c.Reply, text)
}

// Items gives the list data.items of PHP's reply. Shape tells of a reply that has none.
func (c Case) Items() []jsontext.Value {
	var reply struct {
		Data struct {
			Items []jsontext.Value `json:"items"`
		} `json:"data"`
	}
	_ = json.Unmarshal(c.Reply, &reply)
	return reply.Data.Items
}

// Text gives the value of one key of an object, whether it is a number or a string. It is empty for any other.
func Text(of jsontext.Value, key string) string {
	var members object
	_ = json.Unmarshal(of, &members)
	if kind := members[key].Kind(); kind != '"' && kind != '0' {
		return ""
	}
	return strings.Trim(string(members[key]), `"`)
}

func inReply(detail string) []Finding {
	return []Finding{{Kind: Reply, Detail: detail, Remedy: []string{"check that the front desk does not depend on it, or change the front desk"}}}
}

var typeNames = map[jsontext.Kind]string{'{': "an object", '[': "a list", '"': "text", '0': "a number", 't': "a boolean", 'f': "a boolean"}

// Compare compares two values that stand at a path.
func (c Comparison) Compare(path string, theirs, ours jsontext.Value) []Finding {
	theirType, ourType := typeNames[theirs.Kind()], typeNames[ours.Kind()]
	switch {
	case ours.Kind() == '{' && string(bytes.Join(bytes.Fields(theirs), nil)) == "[]": // as PHP writes an empty object
		return nil
	case theirType != ourType && theirType != "" && ourType != "":
		return inReply(fmt.Sprintf("%s is %s in PHP's reply, and %s in Espejo's", cmp.Or(path, "the body"), theirType, ourType))
	case theirs.Kind() == '{' && ours.Kind() == '{':
		return c.objects(path, theirs, ours)
	case theirs.Kind() == '[' && ours.Kind() == '[':
		return c.lists(path, theirs, ours)
	case c.Values && !sameScalar(theirs, ours):
		return inReply(path + " has another value in PHP's reply than in Espejo's")
	}
	return nil
}

func sameScalar(a, b jsontext.Value) bool {
	a, b = a.Clone(), b.Clone()
	return a.Canonicalize() == nil && b.Canonicalize() == nil && bytes.Equal(a, b)
}

func (c Comparison) objects(path string, theirText, ourText jsontext.Value) (findings []Finding) {
	var theirs, ours object
	_, _ = json.Unmarshal(theirText, &theirs), json.Unmarshal(ourText, &ours) // both are objects
	for _, key := range slices.Sorted(maps.Keys(theirs)) {
		inner, at := c, strings.TrimPrefix(path+"."+incident.Cut(key, longestKey), ".")
		inner.Values = c.Values && !slices.Contains(c.Ignored, key)
		if value, present := ours[key]; present {
			findings = append(findings, inner.Compare(at, theirs[key], value)...)
		} else {
			findings = append(findings, inReply("PHP's reply has "+General(at)+", and Espejo's does not")...)
		}
	}
	return findings
}

func (c Comparison) lists(path string, theirText, ourText jsontext.Value) (findings []Finding) {
	var theirs, ours []jsontext.Value
	_, _ = json.Unmarshal(theirText, &theirs), json.Unmarshal(ourText, &ours) // both are lists
	if c.Values && len(theirs) != len(ours) {
		return inReply(path + " has another number of items in PHP's reply than in Espejo's")
	}
	byID := map[string]jsontext.Value{}
	for _, item := range ours {
		byID[c.idOf(item)] = item
	}
	for i, item := range theirs[:min(len(theirs), len(ours))] {
		partner := ours[i]
		if id := c.idOf(item); id != "" && byID[id] != nil {
			partner = byID[id]
		}
		findings = append(findings, c.Compare(path+"[]", item, partner)...)
	}
	return findings
}

func (c Comparison) idOf(item jsontext.Value) string {
	for _, key := range c.IDs {
		if id := Text(item, key); id != "" {
			return id
		}
	}
	return ""
}
