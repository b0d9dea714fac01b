package incidents

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
)

// Acknowledge stops the reminders of the unresolved incidents that f picks, and returns their number.
func (s *Store) Acknowledge(ctx context.Context, f Filter) (int, error) {
	now := s.clock.Now().UnixMilli()
	return s.change(ctx, f, func(picked *gorm.DB) error {
		if err := picked.Where("aviso = ? OR silenciadaHasta > ?", Reminder, now).Update("aviso", "").Error; err != nil {
			return err
		}
		return picked.Select("reconocidaEn", "silenciadaHasta").Updates(row{AcknowledgedAt: now}).Error
	})
}

// Resolve closes the unresolved incidents that f picks. It mails nobody: a person did it, and knows.
func (s *Store) Resolve(ctx context.Context, f Filter) (int, error) {
	return s.change(ctx, f, func(picked *gorm.DB) error {
		return picked.Select("resueltaEn", "firma", "aviso").Updates(row{ResolvedAt: s.clock.Now().UnixMilli()}).Error
	})
}

// Silence puts off the notices of the unresolved incidents that f picks. A span of 0 lifts a silence.
func (s *Store) Silence(ctx context.Context, f Filter, span time.Duration) (int, error) {
	if span == 0 {
		f.State = Silenced
	}
	return s.change(ctx, f, func(picked *gorm.DB) error {
		return picked.Updates(row{SilencedUntil: s.clock.Now().Add(span).UnixMilli()}).Error
	})
}

// HushUntil is Silence for incidents that nobody has looked at one by one: it leaves a longer silence as it is.
func (s *Store) HushUntil(ctx context.Context, f Filter, until time.Time) (int, error) {
	f.audibleAt = until.Add(-time.Millisecond)
	return s.change(ctx, f, func(picked *gorm.DB) error { return picked.Updates(row{SilencedUntil: until.UnixMilli()}).Error })
}

func (s *Store) change(ctx context.Context, f Filter, update func(picked *gorm.DB) error) (total int, err error) {
	parts := slices.Collect(slices.Chunk(f.IDs, chunk))
	if len(parts) == 0 {
		parts = [][]int64{nil}
	}
	err = s.write(ctx, func(tx *database.Tx) error {
		total = 0
		for _, f.IDs = range parts {
			picked := s.filtered(tx, f).Where("resueltaEn = 0").Session(&gorm.Session{})
			// Counted apart: MySQL does not count a row that already had these values.
			var count int64
			if err := picked.Count(&count).Error; err != nil {
				return err
			}
			if err := update(picked); err != nil {
				return err
			}
			total += int(count)
		}
		return nil
	})
	if err != nil {
		return 0, fmt.Errorf("change incidents: %w", err)
	}
	return total, nil
}

// Rule silences a code's incidents, those yet to come too. With no subject it covers all of them.
type Rule struct {
	Code    incident.Code `json:"codigo"`
	Subject string        `json:"sujeto"`
	Until   time.Time     `json:"hasta"`
}

type silenceRow struct {
	Code    incident.Code `gorm:"column:codigo"`
	Subject string        `gorm:"column:sujeto"`
	Until   int64         `gorm:"column:hasta"`
}

func (silenceRow) TableName() string { return "espejo_incidencias_silencios" }

func (r silenceRow) rule(now time.Time) Rule {
	return Rule{Code: r.Code, Subject: r.Subject, Until: time.UnixMilli(r.Until).In(now.Location())}
}

func silencedUntil(rules []silenceRow, report *incident.Report) (until int64) {
	for _, rule := range rules {
		if rule.Code == report.Code && (rule.Subject == "" || rule.Subject == report.Subject) {
			until = max(until, rule.Until)
		}
	}
	return until
}

// SilenceCode is SetRule, and HushUntil for the present incidents that the rule covers. A span of 0 is LiftRule.
func (s *Store) SilenceCode(ctx context.Context, code incident.Code, subject string, span time.Duration) (int, error) {
	if span == 0 {
		return s.LiftRule(ctx, code, subject)
	}
	rule, err := s.SetRule(ctx, code, subject, span)
	if err != nil {
		return 0, err
	}
	return s.HushUntil(ctx, Filter{Code: rule.Code, Subject: rule.Subject}, rule.Until)
}

// SetRule silences the incidents yet to come, and returns the rule in force, which may be an earlier and longer one.
func (s *Store) SetRule(ctx context.Context, code incident.Code, subject string, span time.Duration) (Rule, error) {
	key, now := incident.Report{Code: code, Subject: subject}.Bounded(), s.clock.Now()
	rule := silenceRow{Code: key.Code, Subject: key.Subject}
	err := s.write(ctx, func(tx *database.Tx) error {
		earlier, err := takeRule(tx, rule)
		if err != nil {
			return err
		}
		rule.Until = max(earlier, now.Add(span).UnixMilli())
		return tx.Create(&rule).Error
	})
	if err != nil {
		return Rule{}, fmt.Errorf("store the silence: %w", err)
	}
	return rule.rule(now), nil
}

// takeRule deletes a rule, and gives its end, or 0.
func takeRule(tx *database.Tx, rule silenceRow) (until int64, err error) {
	var earlier silenceRow
	same := tx.Where("codigo = ? AND sujeto = ?", rule.Code, rule.Subject).Session(&gorm.Session{})
	if err := same.Find(&earlier).Error; err != nil {
		return 0, err
	}
	return earlier.Until, same.Delete(&silenceRow{}).Error
}

// LiftRule ends one rule, and counts the incidents that it alone silenced. Those are the ones whose silence ends when it does.
func (s *Store) LiftRule(ctx context.Context, code incident.Code, subject string) (lifted int, err error) {
	key, now := incident.Report{Code: code, Subject: subject}.Bounded(), s.clock.Now().UnixMilli()
	err = s.write(ctx, func(tx *database.Tx) error {
		var (
			others  []silenceRow
			covered []row
		)
		until, err := takeRule(tx, silenceRow{Code: key.Code, Subject: key.Subject})
		if lifted = 0; err != nil || until <= now {
			return err
		}
		err = errors.Join(tx.Find(&others).Error,
			s.filtered(tx, Filter{Code: key.Code, Subject: key.Subject}).Select("id", "codigo", "sujeto").Where("silenciadaHasta = ?", until).Find(&covered).Error)
		byEnd := map[int64][]int64{}
		for _, r := range covered {
			end := max(now, silencedUntil(others, &incident.Report{Code: r.Code, Subject: r.Subject}))
			byEnd[end] = append(byEnd[end], r.ID)
		}
		for end, ids := range byEnd {
			for some := range slices.Chunk(ids, chunk) {
				err = cmp.Or(err, tx.Where("id IN ?", some).Updates(row{SilencedUntil: end}).Error)
			}
		}
		lifted = len(byEnd[now])
		return err
	})
	return lifted, err
}

// Rules lists the rules in force.
func (s *Store) Rules(ctx context.Context) ([]Rule, error) {
	var rows []silenceRow
	now := s.clock.Now()
	err := s.db.Read(ctx).Order("codigo, sujeto").Find(&rows, "hasta > ?", now.UnixMilli()).Error
	rules := make([]Rule, len(rows))
	for i, r := range rows {
		rules[i] = r.rule(now)
	}
	return rules, err
}
