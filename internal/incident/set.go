package incident

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
)

// Scope is the incidents that one condition owns. With no Causes it has every cause of its codes.
// A cause also stands for those that add a colon and a detail to it.
type Scope struct {
	Codes  []Code   `json:"codigos"`
	Causes []string `json:"causas,omitempty"`
}

// Has tells whether an incident is in the scope.
func (s Scope) Has(code Code, cause string) bool {
	kind, _, _ := strings.Cut(cause, ":")
	return slices.Contains(s.Codes, code) && (len(s.Causes) == 0 || slices.Contains(s.Causes, kind))
}

// Set is all that a condition found in one look.
type Set struct {
	Condition string `json:"condicion"`
	// AsOf is when the look began, in Unix microseconds. A slow copy's set cannot undo a later one.
	AsOf int64 `json:"momento"`
	Scope
	Remind    bool     `json:"recordar,omitzero"`
	Holding   []Digest `json:"vigentes"`
	Dismissed []string `json:"descartados,omitzero"`
}

// Digest is enough of a report to tell whether the monitor has it.
type Digest struct {
	Signature   string `json:"firma"`
	Content     uint32 `json:"contenido"`
	Occurrences int64  `json:"ocurrencias,omitzero"`
}

// Digest sums up a bounded report.
func (r Report) Digest() Digest {
	content := fnv.New32a()
	fmt.Fprintf(content, "%q %q %q", r.Message, r.Private, r.Context) // fmt orders a map by key
	return Digest{Signature: r.Signature(), Content: content.Sum32(), Occurrences: r.Occurrences}
}

// Wanted is the reports of a Set that the monitor lacks, or has with other words or a lower count.
type Wanted struct {
	Reports []Want `json:"reportes"`
}

// Want names a report by its place in the Set, with the count that its incident is to have.
type Want struct {
	Index       int   `json:"indice"`
	Occurrences int64 `json:"ocurrencias"`
	New         bool  `json:"nueva,omitzero"`
}

// Open is an unresolved incident, with its count as Occurrences.
type Open struct {
	Report
	// Quiet says that it has not been counted for a while.
	Quiet bool
}

// Against compares the set with the unresolved incidents, of which it ignores those outside its scope.
func (s Set) Against(open []Open) (over []Clearance, wanted Wanted) {
	unmatched := map[string]Open{}
	for _, each := range open {
		if s.Has(each.Code, each.Cause) {
			unmatched[each.Signature()] = each
		}
	}
	seen := make(map[string]bool, len(s.Holding))
	for i, holds := range s.Holding {
		if seen[holds.Signature] {
			continue
		}
		seen[holds.Signature] = true
		had, known := unmatched[holds.Signature]
		delete(unmatched, holds.Signature)
		count := max(had.Occurrences, holds.Occurrences)
		if s.Remind && had.Quiet {
			count = max(count, had.Occurrences+1)
		}
		if !known || count > had.Occurrences || had.Digest().Content != holds.Content {
			wanted.Reports = append(wanted.Reports, Want{Index: i, Occurrences: count, New: !known})
		}
	}
	for _, each := range unmatched {
		over = append(over, Clearance{Codes: []Code{each.Code}, Subject: each.Subject, Cause: each.Cause, Silent: slices.Contains(s.Dismissed, each.Subject)})
	}
	return over, wanted
}
