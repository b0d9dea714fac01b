package history

import "strings"

// Fields names what changed. A row that was added or deleted is named once, by its private id.
func (c Changes) Fields() (names []string) {
	changes, _ := parseChanges(c.stored()) // it reads what this package wrote
	whole := ""
	for _, change := range changes {
		if whole != "" && strings.HasPrefix(change.Field, whole) {
			continue
		}
		if row := strings.LastIndex(change.Field, "."); row >= 0 && strings.HasSuffix(change.Field, "Privado") {
			whole = change.Field[:row+1]
		}
		names = append(names, change.Field)
	}
	return names
}
