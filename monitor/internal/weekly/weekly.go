// Package weekly mails the summary of each week, once.
package weekly

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"html/template"
	"strings"
	"time"

	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/summary"
	"github.com/espejo-replica/espejo/monitor/internal/delivery"
	"github.com/espejo-replica/espejo/monitor/internal/incidents"
	"github.com/espejo-replica/espejo/monitor/internal/notice"
)

const (
	// dueHour is when, on Monday, the week before is summed up.
	dueHour = 8
	// patience is how long the summary waits for a service that is down, before it goes without that part.
	patience   = time.Hour
	askTimeout = 30 * time.Second
	// namedCodes bounds the list of codes, since the front desk may report any.
	namedCodes = 40
)

//go:embed weekly.html
var page string

var asHTML = template.Must(template.New("").Parse(page))

// sent is a week whose summary was queued. Its key keeps a second copy from sending it too.
type sent struct {
	Monday string `gorm:"column:semana;primaryKey"`
}

func (sent) TableName() string { return "espejo_resumenes" }

// Sender sends the summaries.
type Sender struct {
	DB    *database.DB
	Queue *delivery.Queue
	Peers peer.Directory
	Clock clock.Clock
	To    []string

	failingSince time.Time
}

// Check sends the last whole week's summary, unless that is done. Calls must not overlap.
func (s *Sender) Check(ctx context.Context) error {
	now := s.Clock.Now()
	report := summary.Ending(lastSunday(now), 7)
	week := sent{report.From.Format(time.DateOnly)}
	if found := s.DB.Read(ctx).Find(&sent{}, week); found.Error != nil || found.RowsAffected > 0 {
		return found.Error
	}
	if err := s.ask(ctx, &report); err != nil {
		if s.failingSince = cmp.Or(s.failingSince, now); now.Sub(s.failingSince) < patience {
			return err
		}
	}
	s.failingSince = time.Time{}
	if err := Summarize(s.DB.Read(ctx), now, &report); err != nil {
		return err
	}
	return s.send(ctx, week, report)
}

func lastSunday(now time.Time) time.Time {
	sinceMonday := (int(now.Weekday()) + 6) % 7
	if sinceMonday == 0 && now.Hour() < dueHour {
		sinceMonday = 7
	}
	return time.Date(now.Year(), now.Month(), now.Day()-sinceMonday-1, 12, 0, 0, 0, now.Location())
}

func (s *Sender) ask(ctx context.Context, report *summary.Report) (err error) {
	for _, name := range []string{peer.Reservaciones, peer.Catalogos} {
		if service := s.Peers[name]; service.Known() {
			ctx, cancel := context.WithTimeout(ctx, askTimeout)
			err = errors.Join(err, report.Ask(ctx, service))
			cancel()
		}
	}
	return err
}

func (s *Sender) send(ctx context.Context, week sent, report summary.Report) error {
	var rich strings.Builder
	if err := asHTML.Execute(&rich, report); err != nil {
		return fmt.Errorf("write the summary: %w", err)
	}
	message := notice.Message{Subject: "[Espejo] " + report.Title(), Text: report.Text(), HTML: rich.String()}
	return s.DB.Write(ctx, func(tx *database.Tx) error {
		err := tx.Create(&week).Error
		if database.Duplicate(err) {
			return nil
		}
		for _, to := range s.To {
			if err == nil {
				err = s.Queue.Add(tx, delivery.NewParcel(to, message))
			}
		}
		return err
	})
}

// Summarize adds the monitor's part to a report.
func Summarize(tx *database.Tx, _ time.Time, report *summary.Report) error {
	opened, unresolved, err := incidents.Opened(tx, report.From, report.To)
	if err != nil {
		return fmt.Errorf("count the incidents: %w", err)
	}
	part := &summary.Incidents{Unresolved: int(unresolved)}
	for i, tally := range opened {
		if i < namedCodes {
			part.Opened = append(part.Opened, summary.Tally{Code: string(tally.Code), Title: notice.Explain(tally.Code, "").Title})
		} else if i == namedCodes {
			part.Opened = append(part.Opened, summary.Tally{Code: "…", Title: "Otros códigos"})
		}
		part.Opened[len(part.Opened)-1].Count += tally.Count
	}
	report.Incidents = part
	return nil
}
