package peer

import (
	"net/http"
	"net/url"

	"github.com/espejo-replica/espejo/internal/settings"
)

// Config says where the other services are, when they run apart.
type Config struct {
	Secrets       []settings.Secret `env:"GATEWAY_SECRETO_INTERNO"`
	Gateway       string            `env:"ESPEJO_URL"`
	Reservaciones string            `env:"RESERVACIONES_URL"`
	Catalogos     string            `env:"CATALOGOS_URL"`
	Monitor       string            `env:"MONITOR_URL"`
}

// Validate implements settings.Validator.
func (c Config) Validate(problems *settings.Problems) {
	for _, each := range c.addresses() {
		parsed, err := url.Parse(each.url)
		if each.url != "" && (err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https") {
			problems.Addf(each.setting, "must be an http or https URL, such as http://127.0.0.1:8081")
		}
	}
}

type address struct{ service, setting, url string }

func (c Config) addresses() []address {
	return []address{
		{Gateway, "ESPEJO_URL", c.Gateway},
		{Reservaciones, "RESERVACIONES_URL", c.Reservaciones},
		{Catalogos, "CATALOGOS_URL", c.Catalogos},
		{Monitor, "MONITOR_URL", c.Monitor},
	}
}

// Directory holds a Peer for each of the four services, by name.
type Directory map[string]*Peer

// NewDirectory knows the services that have a URL.
func NewDirectory(config Config) Directory {
	directory := Directory{}
	for _, each := range config.addresses() {
		directory[each.service] = &Peer{name: each.service}
		if each.url != "" && len(config.Secrets) > 0 {
			directory[each.service].transport = newRemote(each.url, config.Secrets[0]).call
		}
	}
	return directory
}

// Host makes a service of this process the one that its name reaches. Call it before any traffic.
func (d Directory) Host(name string, service http.Handler) { d[name].transport = local(service) }
