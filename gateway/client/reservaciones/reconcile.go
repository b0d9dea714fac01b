package reservaciones

import (
	"context"
	"slices"
	"strings"

	"github.com/espejo-replica/espejo/gateway/client"
)

// Expected is what the front desk holds of one reservation.
type Expected struct {
	PrivateID int64
	Version   int64
	Hash      string // empty: compare only the versions
}

// Mismatch is a way in which the portal disagrees.
type Mismatch string

// The mismatches. Sending the reservation again mends the first two.
const (
	Missing   Mismatch = "missing"   // the portal lacks it
	Behind    Mismatch = "behind"    // the portal has an earlier version
	Different Mismatch = "different" // the same version with another hash
	Ahead     Mismatch = "ahead"     // the portal has a later version, and ignores changes up to it
)

// Finding is a reservation on which the two sides disagree.
type Finding struct {
	Mismatch Mismatch
	Expected Expected
	Portal   State // zero when Missing
}

// Reconcile compares any number of reservations with the portal, [MaxIDs] to a call and with retries,
// and returns the findings in the order given. It changes nothing.
func Reconcile(ctx context.Context, c *client.Client, expected []Expected) ([]Finding, error) {
	var findings []Finding
	for batch := range slices.Chunk(expected, MaxIDs) {
		portal, err := statesByID(ctx, c, batch)
		if err != nil {
			return nil, err
		}
		for _, want := range batch {
			if mismatch := compare(want, portal[want.PrivateID]); mismatch != "" {
				findings = append(findings, Finding{Mismatch: mismatch, Expected: want, Portal: portal[want.PrivateID]})
			}
		}
	}
	return findings, nil
}

func statesByID(ctx context.Context, c *client.Client, batch []Expected) (map[int64]State, error) {
	ids := make([]int64, len(batch))
	for i, want := range batch {
		ids[i] = want.PrivateID
	}
	byID := make(map[int64]State, len(batch))
	err := c.Retry(ctx, func() error {
		states, err := States(ctx, c, ids)
		for _, state := range states {
			byID[state.PrivateID] = state
		}
		return err
	})
	return byID, err
}

func compare(want Expected, portal State) Mismatch {
	switch {
	case portal.PrivateID == 0:
		return Missing
	case portal.Version < want.Version:
		return Behind
	case portal.Version > want.Version:
		return Ahead
	case want.Hash != "" && !strings.EqualFold(want.Hash, portal.Hash):
		return Different
	default:
		return ""
	}
}
