package incident

import (
	"fmt"
	"hash/fnv"
	"iter"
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
// It keeps none of them, so they may come straight from a query.
func (s Set) Against(open iter.Seq[Open]) (over []Clearance, wanted Wanted) {
	unmatched := make(map[string]int, len(s.Holding))
	for i, holds := range slices.Backward(s.Holding) { // of two with one signature, the first counts
		unmatched[holds.Signature] = i
	}
	for had := range open {
		if !s.Has(had.Code, had.Cause) {
			continue
		}
		digest := had.Digest()
		i, holds := unmatched[digest.Signature]
		if !holds {
			over = append(over, Clearance{Codes: []Code{had.Code}, Subject: had.Subject, Cause: had.Cause, Silent: slices.Contains(s.Dismissed, had.Subject)})
			continue
		}
		delete(unmatched, digest.Signature)
		count := max(had.Occurrences, s.Holding[i].Occurrences)
		if s.Remind && had.Quiet {
			count = max(count, had.Occurrences+1)
		}
		if count > had.Occurrences || digest.Content != s.Holding[i].Content {
			wanted.Reports = append(wanted.Reports, Want{Index: i, Occurrences: count})
		}
	}
	for _, i := range unmatched {
		wanted.Reports = append(wanted.Reports, Want{Index: i, Occurrences: s.Holding[i].Occurrences, New: true})
	}
	slices.SortFunc(wanted.Reports, func(a, b Want) int { return a.Index - b.Index })
	return over, wanted
}
