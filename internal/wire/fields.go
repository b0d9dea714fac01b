package wire

import "strconv"

// Field is one key of a JSON object, or a parameter of a query.
type Field struct {
	Name           string
	Required, List bool
	// Ignored is a key that senders are known to add, and that Espejo does not read.
	Ignored bool
	// Gaps lets a List come as PHP writes a filtered one: an object that has keys, each an index.
	Gaps bool
	// Members are the keys of an object, or of each item of a List. A plain value has none.
	Members []Field
}

// Payloads holds what some routes take: the fields of the body, or of a GET's query.
type Payloads map[Route][]Field

// Required gives plain fields that must have a value.
func Required(names ...string) []Field { return plain(names, true) }

// Optional gives plain fields that may be absent or null.
func Optional(names ...string) []Field { return plain(names, false) }

func plain(names []string, required bool) (fields []Field) {
	for _, name := range names {
		fields = append(fields, Field{Name: name, Required: required})
	}
	return fields
}

// IsIndex tells whether an object's key is a position in a PHP list.
func IsIndex(key string) bool {
	_, err := strconv.ParseUint(key, 10, 63)
	return err == nil
}
