package canonicalizer

import (
	"errors"
	"fmt"
)

// The causes that a [Problem] can have, besides the errors of [Strict.Checks].
var (
	ErrMissing   = errors.New("is missing or null")
	ErrVersion   = errors.New("must be the integer 1 or 2")
	ErrNotObject = errors.New("must be an object")
	ErrNotList   = errors.New("must be a list")
	ErrNotScalar = errors.New("must be text, a number or null")
	ErrNotNumber = errors.New("must be a number")
	ErrRange     = errors.New("is too large a number")
	ErrEncoding  = errors.New("is not valid UTF-8, or is a date whose ten bytes end inside a character")
)

// maxProblems bounds what hostile input can make a parse collect.
const maxProblems = 100

// A Problem is one value that has no canonical form, or that [Strict] refuses.
type Problem struct {
	// Path is dotted, with rows counted from 0 as they came: "catalogos.extra.0.idExtra".
	Path string
	Err  error
}

// Problems is the error for well-formed JSON that is not a snapshot. It holds the first 100.
type Problems []Problem //nolint:errname // a list, like go/scanner.ErrorList

// Error names the first problem and counts the others.
func (p Problems) Error() string {
	if len(p) == 0 {
		return "no problems"
	}
	first := fmt.Sprintf("%s %v", p[0].Path, p[0].Err)
	if len(p) == 1 {
		return first
	}
	return fmt.Sprintf("%s (and %d more)", first, len(p)-1)
}

// Is lets [errors.Is] find the cause of any of the problems.
func (p Problems) Is(target error) bool {
	for _, problem := range p {
		if errors.Is(problem.Err, target) {
			return true
		}
	}
	return false
}

// A SyntaxError is the error for input that is not one JSON object in UTF-8.
type SyntaxError struct {
	// Line and Column count from 1; a column is a character.
	Line, Column int
	Reason       string
}

// Error gives the place and the reason.
func (e *SyntaxError) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Reason)
}
