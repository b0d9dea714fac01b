// Package members finds the members whom the API serves, and imports them from a spreadsheet.
package members

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

const active = "Activo"

// ErrSharedEmail means that an address does not tell one member from another.
var ErrSharedEmail = errors.New("several active members have this e-mail address")

// ByNumber returns an active member, or envelope.ErrNoMember or ErrInactiveMember.
func ByNumber(tx *database.Tx, number string) (store.Member, error) {
	member, err := store.FindMember(tx, number)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return store.Member{}, envelope.ErrNoMember
	case err == nil && member.State != active:
		return store.Member{}, envelope.ErrInactiveMember
	}
	return member, err
}

// uncertain is what LIKE cannot be trusted with: MySQL ignores accents, and SQLite folds only ASCII.
var uncertain = regexp.MustCompile(`[^[:ascii:]]|[%\\]`)

// ByNumberOrEmail is ByNumber that also takes an address. It may return ErrSharedEmail.
func ByNumberOrEmail(tx *database.Tx, text string) (store.Member, error) {
	member, err := ByNumber(tx, text)
	if !errors.Is(err, envelope.ErrNoMember) || !strings.Contains(text, "@") {
		return member, err
	}
	var found []row
	if err := tx.Find(&found, "membresiaCorreo LIKE ?", uncertain.ReplaceAllString(text, "_")).Error; err != nil {
		return store.Member{}, fmt.Errorf("find the member by e-mail: %w", err)
	}
	found = slices.DeleteFunc(found, func(r row) bool { return !strings.EqualFold(strings.TrimSpace(*r.Email), text) })
	if len(found) == 0 {
		return store.Member{}, envelope.ErrNoMember
	}
	found = slices.DeleteFunc(found, func(r row) bool { return r.State != active })
	switch {
	case len(found) == 0:
		return store.Member{}, envelope.ErrInactiveMember
	case len(found) > 1:
		return store.Member{}, ErrSharedEmail
	}
	return ByNumber(tx, found[0].Number)
}
