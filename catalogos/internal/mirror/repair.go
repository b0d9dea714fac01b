package mirror

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/espejo-replica/espejo/catalogos/internal/history"
	"github.com/espejo-replica/espejo/catalogos/internal/snapshot"
	"github.com/espejo-replica/espejo/internal/database"
)

// Drift lists the rows that differ from the sealed catalogue. It fails as history.Kept does.
func Drift(ctx context.Context, db *database.DB, now time.Time) ([]history.Difference, error) {
	_, work, err := readDrift(ctx, db, now)
	if err != nil {
		return nil, err
	}
	return work.differences(math.MaxInt), nil
}

func readDrift(ctx context.Context, db *database.DB, now time.Time) (kept *snapshot.Snapshot, work *plan, err error) {
	err = db.Snapshot(ctx, func(tx *database.Tx) error {
		last := sealRow{ID: 1}
		if err := tx.Find(&last).Error; err != nil {
			return fmt.Errorf("read seal: %w", err)
		}
		kept, work, err = planBack(tx, last.parse(now.Location()), now)
		return err
	})
	return kept, work, err
}

// planBack plans the way back to the sealed catalogue, in the window that estado hashes.
func planBack(tx *database.Tx, last seal, now time.Time) (*snapshot.Snapshot, *plan, error) {
	catalogues, err := history.Kept(tx, last.hash)
	if err != nil {
		return nil, nil, err
	}
	kept := &snapshot.Snapshot{Catalogues: catalogues, Hash: last.hash, FromYear: cmp.Or(last.fromYear, now.Year())}
	work, err := planFor(tx, kept)
	return kept, work, err
}

// Repair puts back the rows that Drift lists, and returns them. It leaves the portal's seal as it is.
func Repair(ctx context.Context, db *database.DB, now time.Time, operator string) (mended []history.Difference, err error) {
	err = db.Write(ctx, func(tx *database.Tx) error {
		last, err := lockSeal(tx, now.Location())
		if err != nil {
			return err
		}
		kept, work, err := planBack(tx, last, now)
		if err != nil {
			return err
		}
		mended = work.differences(math.MaxInt)
		if err := work.write(tx, history.Apply{At: now, Origin: history.Repair, Operator: operator, Hash: kept.Hash}); err != nil {
			return err
		}
		if err := requireEqual(tx, kept); err != nil {
			return err
		}
		return remember(tx, now, last, kept, work)
	})
	if rule, refused := database.RefusalOf(err); refused {
		return nil, fmt.Errorf("nothing was written, because the portal's database refuses a row (%s): %w", rule, err)
	} else if database.Contended(err) {
		return nil, errors.New("nothing was written, because the catalogues are locked by other work: try again")
	}
	return mended, err
}

// requireEqual stands in for the checks of a snapshot: a column may have been narrowed since this one passed them.
func requireEqual(tx *database.Tx, kept *snapshot.Snapshot) error {
	left, err := planFor(tx, kept)
	if err != nil || len(left.steps) == 0 {
		return err
	}
	row := left.differences(1)[0]
	return fmt.Errorf("nothing was written, because %s %s did not keep its sealed values: check its columns and triggers", row.Catalogue, row.Key)
}
