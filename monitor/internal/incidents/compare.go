package incidents

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
)

// recount is how often a condition that reminds counts once more.
const recount = time.Minute

// Compare implements incident.Monitor. While nothing changes it costs one read, and takes no lock.
func (s *Store) Compare(ctx context.Context, set incident.Set) (incident.Wanted, error) {
	var err error
	quiet := s.clock.Now().Add(-recount).UnixMilli()
	over, wanted := set.Against(func(yield func(incident.Open) bool) {
		err = eachOpen(s.db.Read(ctx), set.Codes, func(r *row) {
			open := incident.Open{Report: r.report(), Quiet: r.LastAt <= quiet}
			open.Occurrences = r.Times
			yield(open) // Against takes them all
		})
	})
	if err != nil {
		return incident.Wanted{}, fmt.Errorf("read the open incidents: %w", err)
	}
	// The clearances take the numbers up to AsOf, and the wanted reports those after it.
	batches := slices.Collect(slices.Chunk(over, chunk))
	for i, clearances := range batches {
		batch := incident.Batch{Sender: set.Condition, Number: set.AsOf - int64(len(batches)-1-i)}
		for _, clearance := range clearances {
			batch.Events = append(batch.Events, incident.Event{Clear: &clearance})
		}
		if err := s.Record(ctx, batch); err != nil {
			return incident.Wanted{}, err
		}
	}
	return wanted, nil
}

// eachOpen holds one row at a time, since a backlog of held snapshots has an incident for each.
func eachOpen(tx *database.Tx, codes []incident.Code, visit func(*row)) error {
	rows, err := tx.Model(&row{}).Where("resueltaEn = 0 AND codigo IN ?", codes).Rows()
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var r row
		if err := tx.ScanRows(rows, &r); err != nil {
			return err
		}
		visit(&r)
	}
	return rows.Err()
}
