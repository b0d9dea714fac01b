package outbox

import (
	"fmt"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
	"github.com/espejo-replica/espejo/reservaciones/internal/standing"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

var endStates = map[standing.Stage]string{standing.Cancelled: store.Cancelled, standing.Rejected: store.Rejected}

// End is the one way in which Espejo ends a locked reservation. It frees the rooms if the action leads there from
// the stage, has the booking's money looked at, and returns the header as it is left. The caller closes the mark.
func End(tx *database.Tx, header store.Header, from standing.Stage, action standing.Action) (store.Header, error) {
	if !from.Allows(action) {
		return header, fmt.Errorf("reservation %d is %s, which does not allow %q", header.ID, from, action)
	}
	left := header
	if left.State = endStates[from.After(action)]; left.State == "" || left.State == header.State {
		return header, nil
	}
	if err := store.UpdateHeader(tx, header, left); err != nil {
		return header, err
	}
	return left, sales.Revisit(tx, header.ID)
}
