package store

import (
	"database/sql"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/espejo-replica/espejo/internal/database"
)

// Member is a row of wd_membresia.
type Member struct {
	ID          int
	Number      string // as stored
	Name, Email sql.NullString
	State       string
}

// FindMember returns the member with a number, in any state, or ErrNotFound.
func FindMember(tx *database.Tx, number string) (Member, error) {
	var found, row Member
	condition, arg := MemberCandidates(number)
	err := database.Each(tx, "SELECT idMembresia, membresiaNo, membresiaNombre, membresiaCorreo, membresiaEstado FROM wd_membresia WHERE "+condition,
		[]any{arg}, []any{&row.ID, &row.Number, &row.Name, &row.Email, &row.State}, func() {
			if SameNumber(row.Number, number) && found.Number != number {
				found = row
			}
		})
	if err != nil {
		return Member{}, fmt.Errorf("find the member: %w", err)
	}
	if found.ID == 0 {
		return Member{}, ErrNotFound
	}
	return found, nil
}

// SameNumber compares member numbers as text: letter case aside, but not accents or leading zeros.
func SameNumber(a, b string) bool {
	return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b))
}

// MemberCandidates is a condition on membresiaNo that holds for every SameNumber, and for a few
// others. No collation gives exactly that: MySQL's ignores accents, and SQLite's folds only ASCII.
func MemberCandidates(number string) (condition, arg string) {
	number = strings.TrimSpace(number)
	if len(number) == utf8.RuneCountInString(number) && utf8.ValidString(number) {
		return "membresiaNo = ?", number
	}
	const longest = 1000 // SQLite refuses a very long pattern
	return "membresiaNo LIKE ?", strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf || r == '%' || r == '\\' {
			return '_'
		}
		return r
	}, number[:min(len(number), longest)])
}
