package incidents

import (
	"context"
	"fmt"
	"time"

	"gorm.io/gorm"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
)

// Filter picks incidents. Its zero value picks every unresolved one.
type Filter struct {
	IDs     []int64
	Code    incident.Code
	Subject string
	// Holding are runs of digits that the code, the subject, the cause, the message or the context must have.
	Holding []string
	State   State
	// Except leaves a state out.
	Except State
	// All takes in the resolved, when there is no State.
	All bool
	// Before is above every id, if not 0.
	Before int64
	// audibleAt leaves out what is still silenced then.
	audibleAt time.Time
}

func (s *Store) filtered(session *database.Tx, f Filter) *gorm.DB {
	tx := session.Model(&row{})
	if f.State != Resolved && (f.State != "" || !f.All) {
		tx = tx.Where("resueltaEn = 0")
	}
	if f.State != "" {
		tx = tx.Where(stateSQL+" = ?", s.clock.Now().UnixMilli(), f.State)
	}
	if f.Except != "" {
		tx = tx.Where(stateSQL+" <> ?", s.clock.Now().UnixMilli(), f.Except)
	}
	if len(f.IDs) > 0 {
		tx = tx.Where("id IN ?", f.IDs)
	}
	if f.Before > 0 {
		tx = tx.Where("id < ?", f.Before)
	}
	if !f.audibleAt.IsZero() {
		tx = tx.Where("silenciadaHasta <= ?", f.audibleAt.UnixMilli())
	}
	if f.Code != "" {
		tx = tx.Where("codigo = ?", f.Code)
	}
	if f.Subject != "" {
		tx = tx.Where("HEX(sujeto) = ?", fmt.Sprintf("%X", incident.Key(f.Subject))) // byte for byte, on every database
	}
	for _, digits := range f.Holding {
		tx = tx.Where("CONCAT_WS(' ', codigo, sujeto, causa, mensaje, contexto) LIKE ?", "%"+digits+"%")
	}
	return tx
}

// List returns all that a filter picks, oldest first.
func (s *Store) List(ctx context.Context, f Filter) ([]Incident, error) {
	return s.find(s.filtered(s.db.Read(ctx), f).Order("id"))
}

// Newest returns the newest of what a filter picks, newest first.
func (s *Store) Newest(ctx context.Context, f Filter, limit int) ([]Incident, error) {
	return s.find(s.filtered(s.db.Read(ctx), f).Order("id DESC").Limit(limit))
}

// IDs returns the ids of all that a filter picks, newest first.
func (s *Store) IDs(ctx context.Context, f Filter) (ids []int64, err error) {
	err = s.filtered(s.db.Read(ctx), f).Order("id DESC").Pluck("id", &ids).Error
	return ids, err
}

// Codes returns the codes of all that a filter picks.
func (s *Store) Codes(ctx context.Context, f Filter) (codes []incident.Code, err error) {
	err = s.filtered(s.db.Read(ctx), f).Distinct().Order("codigo").Pluck("codigo", &codes).Error
	return codes, err
}

func (s *Store) find(query *gorm.DB) ([]Incident, error) {
	var rows []row
	if err := query.Find(&rows).Error; err != nil {
		return nil, fmt.Errorf("list incidents: %w", err)
	}
	found, now := make([]Incident, len(rows)), s.clock.Now()
	for i := range rows {
		found[i] = rows[i].incident(now)
	}
	return found, nil
}

// Tally is the number of unresolved incidents of one code in one state.
type Tally struct {
	Code  incident.Code
	State State
	Count int
}

// Unresolved counts the incidents that are not resolved.
func (s *Store) Unresolved(ctx context.Context) ([]Tally, error) {
	var tallies []Tally
	err := s.db.Read(ctx).Model(&row{}).Select("codigo AS code, "+stateSQL+" AS state, COUNT(*) AS count", s.clock.Now().UnixMilli()).
		Where("resueltaEn = 0").Group("code, state").Order("code, state").Scan(&tallies).Error
	return tallies, err
}

// Period counts the incidents that were opened in a span of time.
type Period struct {
	Start      time.Time
	Opened     int
	Unresolved int
}

// History counts the incidents of each span between two consecutive edges, which are whole hours apart.
func (s *Store) History(ctx context.Context, edges []time.Time) ([]Period, error) {
	var hours []struct{ Start, Opened, Unresolved int64 }
	from, to := edges[0].UnixMilli(), edges[len(edges)-1].UnixMilli()
	err := s.db.Read(ctx).Model(&row{}).
		Select("abiertaEn - (abiertaEn - ?) % 3600000 AS start, COUNT(*) AS opened, SUM(resueltaEn = 0) AS unresolved", from).
		Where("abiertaEn >= ? AND abiertaEn < ?", from, to).Group("start").Scan(&hours).Error
	periods := make([]Period, len(edges)-1)
	for i := range periods {
		periods[i].Start = edges[i]
		for _, hour := range hours {
			if hour.Start >= edges[i].UnixMilli() && hour.Start < edges[i+1].UnixMilli() {
				periods[i].Opened += int(hour.Opened)
				periods[i].Unresolved += int(hour.Unresolved)
			}
		}
	}
	return periods, err
}
