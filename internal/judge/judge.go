// Package judge is how a service tells the shadow whether it would have done what the PHP portal did.
package judge

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/wire"
)

// Kind is the respect in which Espejo and PHP differ.
type Kind string

// The kinds of finding, as docs/checking.md explains them.
const (
	Signature Kind = "signature"
	Request   Kind = "request"
	Reply     Kind = "reply"
	Rows      Kind = "rows"
)

// Unjudged is why an exchange cannot be judged.
type Unjudged string //nolint:errname // it is a reason, and no fault

func (u Unjudged) Error() string { return string(u) }

// The reasons that any route may give.
const (
	ErrOvertaken Unjudged = "its rows changed again before they could be compared"
	ErrRefused   Unjudged = "PHP refused it, and what it saw then cannot be known"
)

// Exchange is a request that went to PHP, with its answer.
type Exchange struct {
	Route wire.Route
	// Request has no body: that is Body.
	Request     *http.Request
	At          time.Time
	Status      int
	Body, Reply []byte
}

// Accepted tells whether PHP did what was asked.
func (e Exchange) Accepted() bool { return e.Status < http.StatusMultipleChoices }

// Case is an exchange beside one consistent view of the portal's tables.
type Case struct {
	Exchange
	Tx     *database.Tx
	Limits portal.Limits
}

// Finding is one difference. Neither it nor its Example has a member's data.
type Finding struct {
	Kind Kind
	// Detail is the same in every exchange with this difference, and Example gives the ids of this one.
	Detail, Example string
	Remedy          []string
}

// Func judges the cases of a service's routes. With an error it may still have found something.
type Func func(Case) ([]Finding, error)

// Refusing judges a case that Espejo would refuse. Any other error is passed on.
func (c Case) Refusing(err error) ([]Finding, error) {
	refusal, refused := errors.AsType[httpx.Refusal](err)
	switch {
	case !refused:
		return nil, err
	case !c.Accepted() && c.Status == refusal.Status:
		return nil, nil
	case !c.Accepted():
		return nil, ErrRefused
	}
	remedy := []string{"change the sender before the cut-over: it drops what Espejo refuses"}
	if len(refusal.Errors) == 0 {
		return []Finding{{Kind: Request, Detail: "PHP accepted it, and Espejo would answer " + refusal.Motivo, Remedy: remedy}}, nil
	}
	var findings []Finding
	for _, path := range slices.Sorted(maps.Keys(refusal.Errors)) { // their messages may quote values
		findings = append(findings, Finding{Kind: Request, Detail: "PHP accepted it, and Espejo would refuse " + General(path), Remedy: remedy})
	}
	return findings, nil
}

var indexes = regexp.MustCompile(`\.\d+\b|\[\d+\]`)

// General leaves the lists' indexes out of a field's path.
func General(path string) string { return indexes.ReplaceAllString(path, "[]") }

// InRows gives a finding for each field that PHP left otherwise than Espejo would.
func InRows(fields ...string) (findings []Finding) {
	for _, field := range fields {
		findings = append(findings, Finding{
			Kind: Rows, Detail: "PHP left " + General(field) + " otherwise than Espejo would",
			Remedy: []string{"compare that row with the request, and check that the portal's pages can bear Espejo's value"},
		})
	}
	return findings
}

// Unwritten gives a finding for each column that PHP fills in a reservation's rows, and Espejo would not.
func (c Case) Unwritten(id int) (findings []Finding, err error) {
	columns, err := portal.FilledIn(c.Tx, database.List([]int{id}))
	for _, column := range columns {
		findings = append(findings, Finding{
			Kind: Rows, Detail: "PHP fills " + column + ", and Espejo does not",
			Remedy: []string{"check that the portal's pages can bear it empty, or give it a default or a trigger"},
		})
	}
	return findings, err
}

// FirstIn gives findings the id of their exchange. A body that could not be read has none.
func FirstIn[ID ~int | ~int32 | ~int64](key string, id ID, findings []Finding) []Finding {
	if id == 0 {
		return findings
	}
	return Of(fmt.Sprintf("first in %s %d", key, id), findings)
}

// Of gives findings the ids of their exchange.
func Of(example string, findings []Finding) []Finding {
	for i := range findings {
		findings[i].Example = example
	}
	return findings
}
