// Package operator is what a person's action needs, whether it comes from a command or from the console.
package operator

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
)

const longestReason = 500

// ErrBadReason means that an action does not say why.
var ErrBadReason = fmt.Errorf("the reason must be text of 1 to %d characters", longestReason)

// Operator is a person who acts.
type Operator struct {
	DB      *database.DB
	History *history.Log
	Journal incident.Journal
	Actor   history.Actor
	// Saw fails if what the person was shown has changed. It is nil at a command, which shows nothing first.
	Saw func(*database.Tx) error
}

// AtShell is whoever runs a command.
func AtShell(db *database.DB, now clock.Clock) Operator {
	return Operator{DB: db, History: history.New(now), Journal: incident.JournalOf(peer.Reservaciones), Actor: history.Shell()}
}

// Unchanged is an action's precondition. Call it once the action holds its locks, and before it writes.
func (o Operator) Unchanged(tx *database.Tx) error {
	if o.Saw == nil {
		return nil
	}
	return o.Saw(tx)
}

// Reason gives a person's reason as it is stored, on one line and with no control character, or ErrBadReason.
func Reason(text string) (string, error) {
	valid := utf8.ValidString(text)
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
	if text == "" || !valid || utf8.RuneCountInString(text) > longestReason {
		return "", ErrBadReason
	}
	return text, nil
}
