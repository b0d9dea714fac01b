package incidents

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
)

// sender remembers how far one reporting process has got.
type sender struct {
	Name   string `gorm:"column:remitente;primaryKey"`
	Number int64  `gorm:"column:numero"`
	SeenAt int64  `gorm:"column:vistoEn"`
}

func (sender) TableName() string { return "espejo_incidencias_remitentes" }

// Record stores a batch's events, in order and all or none. A batch already stored changes nothing.
func (s *Store) Record(ctx context.Context, batch incident.Batch) error {
	// Nearly every batch holds only clearances of subjects with nothing open: one read, and no lock.
	if !slices.ContainsFunc(batch.Events, func(event incident.Event) bool { return event.Report != nil }) {
		if found, err := clearable(s.db.Read(ctx), batch.Events); err != nil || len(found) == 0 {
			return err
		}
	}
	err := s.write(ctx, func(tx *database.Tx) error {
		now := s.clock.Now().UnixMilli()
		if fresh, err := advance(tx, batch, now); err != nil || !fresh {
			return err
		}
		l, err := openLedger(tx, batch.Events, now, s.timing)
		if err != nil {
			return err
		}
		for _, event := range batch.Events {
			l.apply(event)
		}
		tx.AfterCommit(func() {
			select {
			case s.recorded <- struct{}{}:
			default:
			}
		})
		return l.save(tx)
	})
	if err != nil {
		return fmt.Errorf("record incidents: %w", err)
	}
	return nil
}

// advance notes the batch's number, and tells whether it is new.
func advance(tx *database.Tx, batch incident.Batch, now int64) (bool, error) {
	if batch.Sender == "" {
		return true, nil
	}
	known := sender{Name: incident.Key(batch.Sender)}
	found := tx.Find(&known)
	if found.Error != nil || known.Number >= batch.Number && !clockWentBack(known.Number, batch.Number) {
		return false, found.Error
	}
	known.Number, known.SeenAt = batch.Number, now
	if found.RowsAffected == 0 {
		return true, tx.Create(&known).Error
	}
	return true, tx.Updates(&known).Error
}

// clockWentBack keeps a clock that was set back from muting a condition, whose numbers are times.
// No call lasts as long as the gap.
func clockWentBack(last, number int64) bool { return last-number > time.Minute.Microseconds() }

// clearable finds the unresolved incidents that some clearance among events matches.
func clearable(tx *database.Tx, events []incident.Event) ([]*row, error) {
	bySubject, codes := map[string][]*incident.Clearance{}, map[incident.Code]bool{}
	for _, event := range events {
		if event.Clear != nil {
			bySubject[event.Clear.Subject] = append(bySubject[event.Clear.Subject], event.Clear)
			for _, code := range event.Clear.Codes {
				codes[code] = true
			}
		}
	}
	if len(codes) == 0 {
		return nil, nil
	}
	query := tx.Select("id", "firma", "codigo", "sujeto", "causa").Where("resueltaEn = 0")
	match := tx.Where("sujeto IN ? AND codigo IN ?", slices.Collect(maps.Keys(bySubject)), slices.Collect(maps.Keys(codes)))
	var ofAnySubject []incident.Code
	for _, clearance := range bySubject[""] {
		ofAnySubject = append(ofAnySubject, clearance.Codes...)
	}
	if len(ofAnySubject) > 0 {
		match = match.Or("codigo IN ?", ofAnySubject)
	}
	var rows []*row
	if err := query.Where(match).Find(&rows).Error; err != nil {
		return nil, fmt.Errorf("find what clears: %w", err)
	}
	// MySQL's comparison ignores letter case and accents.
	return slices.DeleteFunc(rows, func(r *row) bool {
		matches := func(c *incident.Clearance) bool { return c.Matches(r.Code, r.Subject, r.Cause) }
		return !slices.ContainsFunc(bySubject[r.Subject], matches) && !slices.ContainsFunc(bySubject[""], matches)
	}), nil
}
