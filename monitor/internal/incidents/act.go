package incidents

import (
	"context"
	"fmt"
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

func (s *Store) change(ctx context.Context, f Filter, update func(picked *gorm.DB) error) (int, error) {
	var count int64
	err := s.write(ctx, func(tx *database.Tx) error {
		picked := s.filtered(tx, f).Where("resueltaEn = 0").Session(&gorm.Session{})
		// Counted apart: MySQL does not count a row that already had these values.
		if err := picked.Count(&count).Error; err != nil {
			return err
		}
		return update(picked)
	})
	if err != nil {
		return 0, fmt.Errorf("change incidents: %w", err)
	}
	return int(count), nil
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

func silencedUntil(rules []silenceRow, report *incident.Report) (until int64) {
	for _, rule := range rules {
		if rule.Code == report.Code && (rule.Subject == "" || rule.Subject == report.Subject) {
			until = max(until, rule.Until)
		}
	}
	return until
}

// SilenceCode sets a Rule, or lifts it if span is 0, and returns how many present incidents that touched.
func (s *Store) SilenceCode(ctx context.Context, code incident.Code, subject string, span time.Duration) (int, error) {
	key := incident.Report{Code: code, Subject: subject}.Bounded()
	rule := silenceRow{Code: key.Code, Subject: key.Subject, Until: s.clock.Now().Add(span).UnixMilli()}
	err := s.write(ctx, func(tx *database.Tx) error {
		err := tx.Delete(&silenceRow{}, "codigo = ? AND (sujeto = ? OR ? = '')", rule.Code, rule.Subject, rule.Subject).Error
		if err != nil || span == 0 {
			return err
		}
		return tx.Create(&rule).Error
	})
	if err != nil {
		return 0, fmt.Errorf("store the silence: %w", err)
	}
	return s.Silence(ctx, Filter{Code: rule.Code, Subject: rule.Subject}, span)
}

// Rules lists the rules in force.
func (s *Store) Rules(ctx context.Context) ([]Rule, error) {
	var rows []silenceRow
	now := s.clock.Now()
	err := s.db.Read(ctx).Order("codigo, sujeto").Find(&rows, "hasta > ?", now.UnixMilli()).Error
	rules := make([]Rule, len(rows))
	for i, r := range rows {
		rules[i] = Rule{Code: r.Code, Subject: r.Subject, Until: time.UnixMilli(r.Until).In(now.Location())}
	}
	return rules, err
}
