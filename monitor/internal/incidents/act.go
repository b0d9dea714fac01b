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
	// MySQL assigns in order, and gorm orders by name: aviso still sees the old silence.
	return s.change(ctx, f, map[string]any{
		"aviso":        gorm.Expr("CASE WHEN aviso = ? OR silenciadaHasta > ? THEN '' ELSE aviso END", Reminder, now),
		"reconocidaEn": now, "silenciadaHasta": 0,
	})
}

// Resolve closes the unresolved incidents that f picks. It mails nobody: a person did it, and knows.
func (s *Store) Resolve(ctx context.Context, f Filter) (int, error) {
	return s.change(ctx, f, map[string]any{"resueltaEn": s.clock.Now().UnixMilli(), "firma": nil, "aviso": ""})
}

// Silence puts off the notices of the unresolved incidents that f picks. A span of 0 lifts a silence.
func (s *Store) Silence(ctx context.Context, f Filter, span time.Duration) (int, error) {
	if span == 0 {
		f.State = Silenced
	}
	return s.change(ctx, f, map[string]any{"silenciadaHasta": s.clock.Now().Add(span).UnixMilli()})
}

func (s *Store) change(ctx context.Context, f Filter, columns map[string]any) (int, error) {
	var count int64
	err := s.write(ctx, func(tx *database.Tx) error {
		// Counted apart: MySQL does not count a row that already had these values.
		if err := s.filtered(tx, f).Where("resueltaEn = 0").Count(&count).Error; err != nil {
			return err
		}
		return s.filtered(tx, f).Where("resueltaEn = 0").Updates(columns).Error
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
