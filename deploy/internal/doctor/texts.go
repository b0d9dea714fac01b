package doctor

import (
	"slices"
	"strings"
	"sync"
)

// likelyTexts lists the templates that a sender may well have chosen: the parts in any order; joined
// by a line break, ".", "|", ":" or nothing; with or without method, query and leading slash; the
// body hashed, raw or left out. Where two give the same text for a request, the plainer comes first.
var likelyTexts = sync.OnceValue(func() []string {
	targets := [][]string{{}}
	for _, form := range [][]string{{"P"}, {"P{?query}"}, {"P", "{query}"}, {"P?{query}"}} {
		for _, path := range []string{"{path}", "{relative_path}"} {
			targets = append(targets, append([]string{strings.Replace(form[0], "P", path, 1)}, form[1:]...))
		}
	}
	var texts []string
	for _, body := range [][]string{{}, {"{body_sha256}"}, {"{body}"}} {
		for _, target := range targets {
			for _, method := range [][]string{{"{method}"}, {}} {
				for _, parts := range orders(slices.Concat([]string{"{timestamp}"}, method, target, body)) {
					for _, separator := range []string{`\n`, ".", "|", ":", ""} {
						texts = append(texts, strings.Join(parts, separator))
					}
				}
			}
		}
	}
	return texts
})

// orders gives every order of parts, their own first.
func orders(parts []string) [][]string {
	if len(parts) < 2 {
		return [][]string{parts}
	}
	var all [][]string
	for i, first := range parts {
		for _, rest := range orders(slices.Concat(parts[:i], parts[i+1:])) {
			all = append(all, append([]string{first}, rest...))
		}
	}
	return all
}
