package incidents

import (
	"context"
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

// Hush is Silence for incidents that nobody has looked at one by one: it leaves a longer silence as it is.
func (s *Store) Hush(ctx context.Context, f Filter, span time.Duration) (int, error) {
	if span > 0 {
		f.audibleAt = s.clock.Now().Add(span)
	}
	return s.Silence(ctx, f, span)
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

// SilenceCode is SetRule, and Hush for the present incidents that the rule covers.
func (s *Store) SilenceCode(ctx context.Context, code incident.Code, subject string, span time.Duration) (int, error) {
	rule, err := s.SetRule(ctx, code, subject, span)
	if err != nil {
		return 0, err
	}
	return s.Hush(ctx, Filter{Code: rule.Code, Subject: rule.Subject}, span)
}

// SetRule silences the incidents yet to come, and returns the rule in force, which may be an earlier and longer one.
// A span of 0 lifts the rule, and with no subject all the code's rules.
func (s *Store) SetRule(ctx context.Context, code incident.Code, subject string, span time.Duration) (Rule, error) {
	key, now := incident.Report{Code: code, Subject: subject}.Bounded(), s.clock.Now()
	rule := silenceRow{Code: key.Code, Subject: key.Subject}
	err := s.write(ctx, func(tx *database.Tx) error {
		if span == 0 {
			return tx.Delete(&silenceRow{}, "codigo = ? AND (sujeto = ? OR ? = '')", rule.Code, rule.Subject, rule.Subject).Error
		}
		var earlier silenceRow
		same := tx.Where("codigo = ? AND sujeto = ?", rule.Code, rule.Subject).Session(&gorm.Session{})
		if err := same.Find(&earlier).Error; err != nil {
			return err
		}
		if err := same.Delete(&silenceRow{}).Error; err != nil {
			return err
		}
		rule.Until = max(earlier.Until, now.Add(span).UnixMilli())
		return tx.Create(&rule).Error
	})
	if err != nil {
		return Rule{}, fmt.Errorf("store the silence: %w", err)
	}
	return rule.rule(now), nil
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
