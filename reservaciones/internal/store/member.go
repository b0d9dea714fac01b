package store

import (
	"database/sql"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/portal"
)

// Member is a row of wd_membresia.
type Member struct {
	ID     int            `gorm:"column:idMembresia;primaryKey"`
	Number string         `gorm:"column:membresiaNo"` // as stored
	Name   sql.NullString `gorm:"column:membresiaNombre"`
	Email  sql.NullString `gorm:"column:membresiaCorreo"`
	State  string         `gorm:"column:membresiaEstado"`
}

// TableName implements schema.Tabler.
func (Member) TableName() string { return portal.Members }

var members = database.ModelOf[Member]()

// FindMember returns the member with a number, in any state, or ErrNotFound.
func FindMember(tx *database.Tx, number string) (found Member, err error) {
	var candidates []Member
	if err := members.Query(tx.DB).Where(MemberCandidates(number)).Find(&candidates).Error; err != nil {
		return Member{}, fmt.Errorf("find the member: %w", err)
	}
	for _, member := range candidates {
		if SameNumber(member.Number, number) && found.Number != number {
			found = member
		}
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
