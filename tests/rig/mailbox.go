package rig

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/espejo-replica/espejo/internal/smtptest"
)

// Who a Mailbox's settings send alerts to.
const (
	Operator  = "sistemas@example.com"
	FrontDesk = "recepcion@example.com"
)

// Mailbox is an SMTP server for a deployment's alerts.
type Mailbox struct{ *smtptest.Server }

// NewMailbox starts a mailbox.
func NewMailbox(t testing.TB) *Mailbox {
	t.Helper()
	return &Mailbox{smtptest.Start(t, smtptest.Options{})}
}

// Settings make the monitor mail Operator and FrontDesk here.
func (m *Mailbox) Settings() Settings {
	return Settings{
		"MAIL_HOST": m.Host, "MAIL_PORT": m.Port, "MAIL_FROM_ADDRESS": "espejo@example.com",
		"REPLICACION_MONITOREO_CORREOS": Operator, "RECEPCION_CORREOS": FrontDesk,
	}
}

// Await waits for a mail whose subject matches a regular expression, and whose plain text has each of texts.
func (m *Mailbox) Await(t testing.TB, subject string, texts ...string) (found smtptest.Mail) {
	t.Helper()
	pattern := regexp.MustCompile(subject)
	Await(t, fmt.Sprintf("a mail about %s %q", subject, texts), func() bool {
		return slices.ContainsFunc(m.Mails(), func(mail smtptest.Mail) bool {
			found = mail
			return pattern.MatchString(mail.Subject) && !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(mail.Text, text) })
		})
	})
	return found
}
