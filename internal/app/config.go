package app

import (
	"crypto/tls"
	"net"
	"slices"
	"strconv"

	"go.uber.org/fx"

	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/settings"
)

// Config holds the settings of a process, whichever services it has.
type Config struct {
	Addr      string `env:"HTTP_ADDR"`
	CertFile  string `env:"TLS_CERT_FILE"`
	KeyFile   string `env:"TLS_KEY_FILE"`
	AdminAddr string `env:"ADMIN_ADDR"`
	// Connections is the most that the process opens to the database; 0 is the sum of its services' defaults.
	Connections int `env:"DB_CONEXIONES"`
	Zone        settings.Zone
	Peers       peer.Config
}

// Validate implements settings.Validator.
func (c Config) Validate(problems *settings.Problems) {
	validateAddr(problems, "HTTP_ADDR", c.Addr)
	validateAddr(problems, "ADMIN_ADDR", c.AdminAddr)
	if _, err := c.tls(); err != nil {
		problems.Addf("TLS_CERT_FILE", "and TLS_KEY_FILE must name a PEM certificate and its key: %v", err)
	}
	c.Peers.Validate(problems)
}

func validateAddr(problems *settings.Problems, name, addr string) {
	_, port, err := net.SplitHostPort(addr)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if addr != "" && err != nil {
		problems.Addf(name, "must be a host and a port, such as 127.0.0.1:8080, not %q", addr)
	}
}

func (c Config) tls() (*tls.Config, error) {
	if c.CertFile == "" && c.KeyFile == "" {
		return nil, nil
	}
	certificate, err := tls.LoadX509KeyPair(c.CertFile, c.KeyFile)
	return &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}, err
}

// plan is a process's settings, read and found good.
type plan struct {
	config   Config
	services []Service
	modules  []func() fx.Option
}

// CheckSettings returns a *settings.Problems with all that would keep these services from starting.
func CheckSettings(source settings.Source, services []Service) error {
	_, err := newPlan(source, services)
	return err
}

func newPlan(source settings.Source, services []Service) (plan, error) {
	var problems settings.Problems
	p := plan{config: settings.Collect[Config](source, &problems), services: Enabled(source, services)}
	if len(services) == 1 && len(p.config.Peers.Secrets) == 0 {
		problems.Addf("GATEWAY_SECRETO_INTERNO", "is required when services run apart: the same long random text in each")
	}
	if pools, _ := p.defaultPools(); p.config.Connections != 0 && p.config.Connections < pools {
		problems.Addf("DB_CONEXIONES", "must be %d or more: each kind of work in this process needs a connection of its own", pools)
	}
	for _, service := range p.services {
		p.modules = append(p.modules, service.Wiring.module(source, &problems))
	}
	return p, problems.Err()
}

// Enabled leaves out of several services those whose switch is off.
func Enabled(source settings.Source, services []Service) []Service {
	var enabled []Service
	for _, service := range services {
		if len(services) == 1 || service.Switch == "" || source.IsTrue(service.Switch) {
			enabled = append(enabled, service)
		}
	}
	return enabled
}

func (p plan) hosts(name string) bool {
	return slices.ContainsFunc(p.services, func(service Service) bool { return service.Name == name })
}
