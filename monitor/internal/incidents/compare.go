package incidents

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/espejo-replica/espejo/internal/incident"
)

// recount is how often a condition that reminds counts once more.
const recount = time.Minute

// Compare implements incident.Monitor. While nothing changes it costs one read, and takes no lock.
func (s *Store) Compare(ctx context.Context, set incident.Set) (incident.Wanted, error) {
	var rows []row
	if err := s.db.Read(ctx).Find(&rows, "resueltaEn = 0 AND codigo IN ?", set.Codes).Error; err != nil {
		return incident.Wanted{}, fmt.Errorf("read the open incidents: %w", err)
	}
	open, quiet := make([]incident.Open, len(rows)), s.clock.Now().Add(-recount).UnixMilli()
	for i := range rows {
		open[i] = incident.Open{Report: rows[i].report(), Quiet: rows[i].LastAt <= quiet}
		open[i].Occurrences = rows[i].Times
	}
	over, wanted := set.Against(open)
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
