// Package mail sends notices by SMTP, or keeps them as files.
package mail

import (
	"cmp"
	"crypto/tls"
	"net"
	"net/mail"
	"net/netip"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/internal/trust"
)

// Config says who gets mail and how, under Laravel's names.
type Config struct {
	Staff     []string `env:"REPLICACION_MONITOREO_CORREOS"`
	Reception []string `env:"RECEPCION_CORREOS"`
	Folder    string   `env:"MONITOR_CORREO_CARPETA"`

	Host string `env:"MAIL_HOST"`
	// Port is text, so that a value that is never used cannot stop the start.
	Port        string          `env:"MAIL_PORT"`
	Username    string          `env:"MAIL_USERNAME"`
	Password    settings.Secret `env:"MAIL_PASSWORD"`
	Encryption  string          `env:"MAIL_ENCRYPTION"`
	Scheme      string          `env:"MAIL_SCHEME"`
	FromAddress string          `env:"MAIL_FROM_ADDRESS"`
	FromName    string          `env:"MAIL_FROM_NAME"`
	Domain      string          `env:"MAIL_EHLO_DOMAIN"`
	Site        string          `env:"APP_URL"`
	CAFile      string          `env:"MAIL_CA_FILE"`
	// VerifyPeer is text, as Port is.
	VerifyPeer string `env:"MAIL_VERIFY_PEER" envDefault:"true"`
	// RequireTLS is text too.
	RequireTLS string `env:"MAIL_REQUIRE_TLS"`
	// The parts of URL are in the fields above already.
	URL   settings.Secret `env:"MAIL_URL"`
	OAuth OAuth
}

// folderRecipient gets the files when the settings name nobody.
const folderRecipient = "avisos@localhost"

// Validate implements settings.Validator. It judges only what will be used: a Laravel .env is full of
// MAIL_* lines for other ends.
func (c Config) Validate(problems *settings.Problems) {
	validateAddresses(problems, "REPLICACION_MONITOREO_CORREOS", c.Staff...)
	validateAddresses(problems, "RECEPCION_CORREOS", c.Reception...)
	if c.Folder != "" || len(c.Staff)+len(c.Reception) == 0 || !settings.MailURL.Check(problems, c.URL) || c.Lacks() != "" {
		return
	}
	if c.OAuth.wanted() {
		c.validateOAuth(problems)
	}
	if _, err := c.tls(); err != nil {
		problems.Addf("MAIL_CA_FILE", "cannot be used: %v", err)
	}
	if !domainShape.MatchString(strings.TrimSpace(c.Domain)) {
		problems.Addf("MAIL_EHLO_DOMAIN", "must be a host's name or address, not %q", c.Domain)
	}
	if c.FromAddress != "" {
		validateAddresses(problems, "MAIL_FROM_ADDRESS", c.FromAddress)
	}
	if port, err := strconv.ParseUint(c.port(), 10, 16); err != nil || port == 0 {
		problems.Addf("MAIL_PORT", "must be from 1 to 65535, not %q", c.Port)
	}
	if !slices.Contains([]string{"", "none", "false", "ssl", "tls", "starttls"}, word(c.Encryption)) {
		problems.Addf("MAIL_ENCRYPTION", "must be ssl, tls, none or null, not %q", c.Encryption)
	}
}

func validateAddresses(problems *settings.Problems, name string, addresses ...string) {
	for _, address := range addresses {
		if _, err := mail.ParseAddress(address); err != nil || len(address) > 254 {
			problems.Addf(name, "has %q, which is not one e-mail address (a list takes commas)", address)
		}
	}
}

// Lacks says which setting keeps mail from being sent at all, or nothing.
func (c Config) Lacks() string {
	switch {
	case c.Folder != "":
		return ""
	case len(c.Staff)+len(c.Reception) == 0:
		return "REPLICACION_MONITOREO_CORREOS"
	case c.host() == "":
		return "MAIL_HOST"
	}
	return ""
}

// Recipients gives the bare addresses, each once: one that is in both lists counts as staff.
func (c Config) Recipients() (staff, reception []string) {
	if c.Folder != "" && len(c.Staff) == 0 {
		c.Staff = []string{folderRecipient}
	}
	seen := map[string]bool{}
	bare := func(list []string) (addresses []string) {
		for _, text := range list {
			if parsed, err := mail.ParseAddress(text); err == nil && !seen[strings.ToLower(parsed.Address)] {
				seen[strings.ToLower(parsed.Address)] = true
				addresses = append(addresses, strings.Trim(envelopeAddress(parsed), "<>"))
			}
		}
		return addresses
	}
	staff = bare(c.Staff)
	return staff, bare(c.Reception)
}

// Route says where mail goes.
func (c Config) Route() string {
	recipients := strings.Join(slices.Concat(c.Recipients()), ", ")
	if c.Folder != "" {
		return "mail for " + recipients + " is kept as files in " + c.Folder
	}
	return "mail for " + recipients + " goes through " + net.JoinHostPort(c.host(), c.port())
}

func (c Config) host() string {
	if c.Host == "" && c.OAuth.wanted() && c.OAuth.TokenURL == "" {
		return microsoftHost
	}
	return strings.Trim(word(c.Host), "[]")
}

var domainShape = regexp.MustCompile(`^[\w.:\[\]-]*$`)

// greeting is the name that Espejo gives in EHLO. Laravel's default is the site's.
func (c Config) greeting() string {
	name := strings.TrimSpace(c.Domain)
	if site, err := url.Parse(c.Site); name == "" && err == nil && site.Hostname() != "localhost" && domainShape.MatchString(site.Hostname()) {
		name = site.Hostname()
	}
	switch address, _ := netip.ParseAddr(name); {
	case address.Is4():
		return "[" + name + "]"
	case address.Is6():
		return "[IPv6:" + name + "]"
	}
	return cmp.Or(name, hostname())
}

// tls trusts the system's authorities, or else those in CAFile. If that holds the server's very
// certificate, its names do not matter: a local relay's own seldom bears the one it is reached by.
func (c Config) tls() (*tls.Config, error) {
	unverified := denies(c.VerifyPeer)
	secure := &tls.Config{ServerName: c.host(), MinVersion: tls.VersionTLS12}
	if secure.InsecureSkipVerify = unverified || c.CAFile != ""; c.CAFile == "" {
		return secure, nil
	}
	roots, err := trust.Read(c.CAFile)
	secure.VerifyConnection = func(server tls.ConnectionState) error {
		chain, err := trust.Chain(server, roots)
		if err != nil || len(chain) == 1 {
			return err
		}
		return chain[0].VerifyHostname(c.host())
	}
	return secure, err
}

// envelopeAddress is an address as SMTP takes it: in angle brackets, and quoted if need be.
func envelopeAddress(address *mail.Address) string {
	return (&mail.Address{Address: address.Address}).String()
}

// from falls back on the login, which is the sender that most servers accept.
func (c Config) from() *mail.Address {
	from := &mail.Address{Address: "espejo@" + hostname()}
	for _, text := range []string{c.Username, c.FromAddress} {
		if parsed, err := mail.ParseAddress(text); err == nil {
			from = parsed
		}
	}
	from.Name = cmp.Or(c.FromName, from.Name, "Espejo")
	return from
}

func hostname() string {
	name, _ := os.Hostname()
	return cmp.Or(name, "localhost")
}

func (c Config) implicitTLS() bool {
	return word(c.Encryption) == "ssl" || word(c.Scheme) == "smtps" || word(c.Port) == "465"
}

func (c Config) requiresSTARTTLS() bool {
	return strings.HasSuffix(word(c.Encryption), "tls") || word(c.RequireTLS) != "" && !denies(c.RequireTLS)
}

func denies(setting string) bool {
	return slices.Contains([]string{"0", "false", "no", "off"}, word(setting))
}

func (c Config) port() string {
	if c.implicitTLS() {
		return cmp.Or(word(c.Port), "465")
	}
	return cmp.Or(word(c.Port), "587")
}

func word(setting string) string { return strings.ToLower(strings.TrimSpace(setting)) }
