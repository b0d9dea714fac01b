package monitor

import (
	"net/url"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/monitor/internal/mail"
)

// Config holds the service's settings.
type Config struct {
	Database  database.Config
	Channels  Channels
	Summary   summaryConfig
	Gather    settings.Seconds `env:"REPLICACION_MONITOREO_ESPERA" envDefault:"10"`
	Remind    settings.Seconds `env:"REPLICACION_MONITOREO_REPETICION" envDefault:"1800"`
	Heartbeat settings.Secret  `env:"MONITOR_LATIDO_URL"`
	Password  settings.Secret  `env:"ADMIN_PASSWORD"`
	Console   consoleConfig
}

// Validate implements settings.Validator.
func (c Config) Validate(problems *settings.Problems) {
	c.Database.Validate(problems)
	c.Channels.Validate(problems)
	c.Console.validate(problems, c.Password)
	c.Summary.validate(problems, c.Channels.Mail)
	validateURL(problems, "MONITOR_LATIDO_URL", c.Heartbeat)
}

// Channels says where notices go.
type Channels struct {
	Mail    mail.Config
	Webhook settings.Secret `env:"MONITOR_WEBHOOK_URL"`
}

// Validate implements settings.Validator.
func (c Channels) Validate(problems *settings.Problems) {
	c.Mail.Validate(problems)
	validateURL(problems, "MONITOR_WEBHOOK_URL", c.Webhook)
}

// validateURL does not quote the value: these URLs carry their own token.
func validateURL(problems *settings.Problems, name string, address settings.Secret) {
	parsed, err := url.Parse(string(address))
	if address != "" && (err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https") {
		problems.Addf(name, "must be an http or https URL")
	}
}
