package history

import "strings"

// List gives the changes as they would be read back.
func (c Changes) List() []Change {
	changes, _ := parseChanges(c.stored()) // it reads what this package wrote
	return changes
}

// Fields names what changed. A row that was added or deleted is named once, by its private id.
func (c Changes) Fields() (names []string) {
	whole := ""
	for _, change := range c.List() {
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
