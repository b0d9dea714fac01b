package fields

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"github.com/espejo-replica/espejo/internal/envelope"
)

// The sizes of a page of the member API.
const (
	defaultPage = 50
	LongestPage = 200
)

// ErrBadCursor refuses a despues that no page gave.
var ErrBadCursor = envelope.ErrBadQuery.Sayf("despues debe ser el valor que dio la página anterior.")

// Page is a query that asks for part of a list.
type Page struct {
	url.Values
	// Limit is limite as it was asked, which may be over LongestPage.
	Limit int
	After string
}

// ParsePage reads a raw query.
func ParsePage(raw string) (p Page, err error) {
	if p.Values, err = url.ParseQuery(raw); err != nil {
		return p, envelope.ErrBadQuery.Sayf("La consulta está mal escrita.")
	}
	if p.Limit, err = strconv.Atoi(cmp.Or(p.Get("limite"), strconv.Itoa(defaultPage))); err != nil || p.Limit < 1 {
		return p, envelope.ErrBadQuery.Sayf("limite debe ser un número entero, de 1 a %d.", LongestPage)
	}
	p.After = p.Get("despues")
	return p, nil
}

// ParseMembersPage is ParsePage for a list that is one member's.
func ParseMembersPage(raw string) (member string, p Page, err error) {
	p, err = ParsePage(raw)
	if member = strings.TrimSpace(p.Get("membresiaNo")); err == nil && member == "" {
		err = envelope.ErrBadQuery.Sayf("Falta membresiaNo.")
	}
	return member, p, err
}
