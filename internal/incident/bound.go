package incident

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// The most bytes that a report keeps of each text.
const (
	maxCode         = 64
	maxKey          = 400 // a subject or a cause
	maxMessage      = 2000
	maxPrivate      = 4000
	maxContextName  = 100
	maxContextValue = 1000
	maxContext      = 3000
	maxContextItems = 30
)

// Bounded returns a copy that is valid UTF-8 and of a limited size. Two signatures never become one.
func (r Report) Bounded() Report {
	bounded := Report{
		Code: Code(key(string(r.Code), maxCode)), Cause: Key(r.Cause), Subject: Key(r.Subject),
		Message: Cut(r.Message, maxMessage), Private: Cut(r.Private, maxPrivate), Occurrences: r.Occurrences,
	}
	if len(r.Context) == 0 {
		return bounded
	}
	bounded.Context = map[string]string{}
	room := maxContext
	for _, name := range slices.Sorted(maps.Keys(r.Context)) {
		name, value := Cut(name, maxContextName), Cut(r.Context[name], maxContextValue)
		if size := len(name) + len(value); size <= room && len(bounded.Context) < maxContextItems {
			bounded.Context[name] = value
			room -= size
		}
	}
	return bounded
}

// Key bounds a subject or a cause as Bounded does.
func Key(text string) string { return key(text, maxKey) }

// key ends a text that it had to change with a digest of the original.
func key(text string, limit int) string {
	if Cut(text, limit) == text {
		return text
	}
	sum := sha256.Sum256([]byte(text))
	digest := fmt.Sprintf("#%x", sum[:8])
	return Cut(text, limit-len(digest)) + digest
}

// Cut returns text as valid UTF-8 of at most limit bytes, with an ellipsis if some is left out.
func Cut(text string, limit int) string {
	const ellipsis = "…"
	if text = strings.ToValidUTF8(text, "\uFFFD"); len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len(ellipsis)], "") + ellipsis
}

// size is about what a waiting report costs in memory.
func (r Report) size() int {
	const overhead, itemOverhead = 300, 40
	size := overhead + len(r.Code) + len(r.Cause) + len(r.Subject) + len(r.Message) + len(r.Private)
	for name, value := range r.Context {
		size += itemOverhead + len(name) + len(value)
	}
	return size
}

func (c Clearance) bounded() Clearance {
	c.Subject, c.Cause = Key(c.Subject), Key(c.Cause)
	return c
}
