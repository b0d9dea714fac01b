// Package desk has the commands that play the front desk's part: they reach Espejo through its gateway.
package desk

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/espejo-replica/espejo/gateway/client"
	"github.com/espejo-replica/espejo/gateway/client/signature"
	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/settings"
)

// Commands returns call, catalog, and a reservations group that holds only verify.
func Commands(env *cli.Env) []*cobra.Command {
	catalog := &cobra.Command{Use: "catalog", Short: "Send, compare and look after the catalogues of rooms and prices",
		Example: "  espejo catalog send catalog.json"}
	catalog.AddCommand(WithLegacy(sendCommand(env)), WithLegacy(compareCommand(env)))
	reservations := &cobra.Command{Use: "reservations", Short: "Check and mend replicated reservations",
		Example: "  espejo reservations verify reservations.csv"}
	reservations.AddCommand(WithLegacy(verifyCommand(env)))
	return []*cobra.Command{WithLegacy(callCommand(env)), catalog, reservations}
}

// Config holds the settings of these commands.
type Config struct {
	URL             string            `env:"ESPEJO_URL"`
	Addr            string            `env:"HTTP_ADDR"`
	CertFile        string            `env:"TLS_CERT_FILE"`
	Secrets         []settings.Secret `env:"REPLICACION_SECRETO"`
	Header          string            `env:"REPLICACION_FIRMA_CABECERA"`
	TimestampHeader string            `env:"REPLICACION_FIRMA_CABECERA_TIEMPO"`
	PathTemplate    string            `env:"REPLICACION_FIRMA_PLANTILLA_PATH"`
	BodyTemplate    string            `env:"REPLICACION_FIRMA_PLANTILLA_CUERPO"`
	Strict          bool              `env:"REPLICACION_FIRMA_ESTRICTA" envDefault:"false"`
	PrivateDSN      settings.Secret   `env:"PRIVADO_DSN"`
}

// Validate implements settings.Validator.
func (c Config) Validate(problems *settings.Problems) {
	if len(c.Secrets) == 0 {
		problems.Addf("REPLICACION_SECRETO", "is required: the gateway's secret, or run this where `espejo serve --dev` ran")
	}
	if _, err := signature.New(c.signature()); err != nil {
		problems.Addf("REPLICACION_FIRMA_*", "is not valid: %v", err)
	}
}

func (c Config) signature() signature.Config {
	return signature.Config{Header: c.Header, TimestampHeader: c.TimestampHeader, PathTemplate: c.PathTemplate, BodyTemplate: c.BodyTemplate}
}

const legacyFlag = "legacy"

// WithLegacy gives a command that calls the portal, and its subcommands, the flag that Connect reads.
func WithLegacy(command *cobra.Command) *cobra.Command {
	command.PersistentFlags().Bool(legacyFlag, false, "sign as the PHP sender does, which a REPLICACION_FIRMA_PLANTILLA_* setting also asks for")
	return command
}

// connect returns a client that gives up within seconds, since a person is waiting. Each command prints its own faults.
func connect(command *cobra.Command, env *cli.Env) (*client.Client, error) {
	return Connect(command, env, client.Config{MinBackoff: 200 * time.Millisecond, Alert: func(error) {}})
}

// Connect fills in a link's address and signature from the settings.
func Connect(command *cobra.Command, env *cli.Env, link client.Config) (*client.Client, error) {
	config, err := cli.Config[Config](env)
	if err != nil {
		return nil, err
	}
	asked, _ := command.Flags().GetBool(legacyFlag)
	link.Secret, link.Signature = string(config.Secrets[0]), config.signature()
	link.Legacy = asked || !config.Strict && config.PathTemplate+config.BodyTemplate != ""
	if link.URL, link.Transport, err = config.Gateway(); err != nil {
		return nil, cli.Usagef("%w; or set ESPEJO_URL", err)
	}
	c, err := client.New(link)
	if err != nil {
		return nil, cli.Usagef("ESPEJO_URL: %w", err)
	}
	return c, nil
}

// Gateway gives ESPEJO_URL, or else finds the gateway that the same settings would start.
func (c Config) Gateway() (url string, transport http.RoundTripper, err error) {
	if c.URL != "" {
		return c.URL, nil, nil
	}
	host, port, err := net.SplitHostPort(cmp.Or(c.Addr, "127.0.0.1:8080"))
	if err != nil {
		return "", nil, fmt.Errorf("HTTP_ADDR must be a host and a port, not %q", c.Addr)
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	if c.CertFile == "" {
		return "http://" + net.JoinHostPort(host, port), nil, nil
	}
	trust, err := trustOnly(c.CertFile)
	if err != nil {
		return "", nil, fmt.Errorf("TLS_CERT_FILE: %w", err)
	}
	return "https://" + net.JoinHostPort(host, port), &http.Transport{TLSClientConfig: trust}, nil
}

// trustOnly expects the gateway's own certificate, under its public name: it seldom names 127.0.0.1.
func trustOnly(certFile string) (*tls.Config, error) {
	text, err := os.ReadFile(certFile)
	if err != nil {
		return nil, err
	}
	block, rest := pem.Decode(text)
	for block != nil && block.Type != "CERTIFICATE" {
		block, rest = pem.Decode(rest)
	}
	if block == nil {
		return nil, errors.New("it holds no PEM certificate")
	}
	certificate, err := x509.ParseCertificate(block.Bytes)
	if err != nil {
		return nil, err
	}
	trust := &tls.Config{RootCAs: x509.NewCertPool(), MinVersion: tls.VersionTLS12}
	trust.RootCAs.AddCert(certificate)
	if len(certificate.DNSNames) > 0 {
		trust.ServerName = certificate.DNSNames[0]
	}
	return trust, nil
}

var remedies = map[string]string{
	"firma_invalida":   "check REPLICACION_SECRETO and this machine's clock; while the PHP portal answers, add --legacy",
	"ip_no_permitida":  "add this address to the gateway's REPLICACION_IPS",
	"no_encontrado":    "check the path, and the gateway's REPLICACION_INVERSA_HABILITADA and REPLICACION_CATALOGOS_HABILITADA",
	"contencion":       "the catalogue channel is busy or down: try again",
	"interno":          "see Espejo's log, or run `espejo doctor` beside it",
	"ventana_invalida": "check this machine's clock, and that APP_TIMEZONE is the portal's",
	"version_anterior": "nothing was applied, since the portal has a later snapshot: --force applies this one anyway",
}

// explain adds the next step to a fault of the link, and keeps the server's text from driving a terminal.
func explain(err error) error {
	var refusal *client.ReplyError
	switch {
	case errors.Is(err, context.Canceled):
		return errors.New("interrupted")
	case errors.Is(err, client.ErrUnreachable), errors.Is(err, client.ErrBreakerOpen):
		return fmt.Errorf("%w\nCheck that Espejo is running, and ESPEJO_URL or HTTP_ADDR", err)
	case !errors.As(err, &refusal):
		return err
	case errors.Is(err, client.ErrSignatureHeaders):
		return fmt.Errorf("%s\nNext: give REPLICACION_FIRMA_CABECERA and REPLICACION_FIRMA_CABECERA_TIEMPO the same values here as at the gateway",
			cli.Printable(err.Error()))
	case remedies[refusal.Motivo] != "":
		return fmt.Errorf("%s\nNext: %s", cli.Printable(err.Error()), remedies[refusal.Motivo])
	default:
		return errors.New(cli.Printable(err.Error()))
	}
}

// open returns a file, or standard input for "-", and its size if it has one.
func open(command *cobra.Command, path string) (file io.ReadCloser, size int64, err error) {
	if path == "-" {
		return io.NopCloser(command.InOrStdin()), -1, nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, cli.Usagef("cannot read %s: %w", path, errors.Unwrap(err))
	}
	if size = info.Size(); !info.Mode().IsRegular() {
		size = -1
	}
	file, err = os.Open(path)
	return file, size, err
}
