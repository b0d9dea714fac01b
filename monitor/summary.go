package monitor

import (
	netmail "net/mail"
	"time"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/monitor/internal/delivery"
	"github.com/espejo-replica/espejo/monitor/internal/mail"
	"github.com/espejo-replica/espejo/monitor/internal/weekly"
)

const summaryInterval = time.Minute

// summaryConfig says who gets the weekly summary.
type summaryConfig struct {
	To []string `env:"RESUMEN_CORREOS"`
}

func (c summaryConfig) validate(problems *settings.Problems, mailing mail.Config) {
	for _, address := range c.To {
		if _, err := netmail.ParseAddress(address); err != nil {
			problems.Addf("RESUMEN_CORREOS", "has %q, which is not one e-mail address (a list takes commas)", address)
		}
	}
	if lacking := mailing.Lacks(); lacking != "" && len(c.To) > 0 {
		problems.Addf("RESUMEN_CORREOS", "needs mail to be on: set %s", lacking)
	}
}

func sendSummaries(config Config, db *database.DB, all queues, peers peer.Directory, now clock.Clock, tasks *app.Tasks) {
	if to, _ := (mail.Config{Staff: config.Summary.To}).Recipients(); len(to) > 0 {
		sender := &weekly.Sender{DB: db, Queue: all[delivery.Mail], Peers: peers, Clock: now, To: to}
		tasks.Every(summaryInterval, "summary", sender.Check)
	}
}
