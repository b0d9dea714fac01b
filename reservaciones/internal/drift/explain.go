package drift

import (
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// Finding is how a reservation has drifted.
type Finding struct {
	Pointer store.Pointer `json:"idReservacionPrivado"`
	// ID is nil if the reservation was deleted.
	ID *int `json:"idReservacion"`
	// Changes go from what Espejo left to what the portal has. They are those that the history can still tell.
	Changes []history.Change `json:"cambios"`
}

// Explain should be given a snapshot.
func Explain(tx *database.Tx, pointer store.Pointer) (Finding, error) {
	finding := Finding{Pointer: pointer}
	found, err := store.LoadByPointer(tx, pointer)
	if err != nil || len(found) == 0 {
		return finding, err
	}
	finding.ID = &found[0].ID
	finding.Changes, err = history.Archive{Tx: tx, Zone: time.UTC}.Unrecorded(&found[0])
	return finding, err
}
