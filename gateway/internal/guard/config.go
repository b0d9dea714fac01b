package guard

import (
	"strings"

	"github.com/espejo-replica/espejo/gateway/client/signature"
	"github.com/espejo-replica/espejo/internal/settings"
)

// Config says who may use the replication routes. An empty header name or template is the default.
type Config struct {
	Secrets         []settings.Secret `env:"REPLICACION_SECRETO"`
	Allowed         Networks          `env:"REPLICACION_IPS"`
	Proxies         Networks          `env:"GATEWAY_PROXIES"`
	Strict          bool              `env:"REPLICACION_FIRMA_ESTRICTA" envDefault:"false"`
	Tolerance       settings.Seconds  `env:"REPLICACION_FIRMA_TOLERANCIA" envDefault:"300"`
	Header          string            `env:"REPLICACION_FIRMA_CABECERA" envDefault:"X-Signature"`
	TimestampHeader string            `env:"REPLICACION_FIRMA_CABECERA_TIEMPO" envDefault:"X-Timestamp"`
	PathTemplate    string            `env:"REPLICACION_FIRMA_PLANTILLA_PATH"`
	BodyTemplate    string            `env:"REPLICACION_FIRMA_PLANTILLA_CUERPO"`
	PerMinute       int               `env:"SINCRONIZACION_RATE_LIMIT" envDefault:"60000"`
}

// Validate implements settings.Validator.
func (c Config) Validate(problems *settings.Problems) {
	if len(c.Secrets) == 0 {
		problems.Addf("REPLICACION_SECRETO", "is required: the long random text with which the front desk signs")
	}
	if len(c.Allowed) == 0 {
		problems.Addf("REPLICACION_IPS", "is required: the addresses or CIDR ranges that the front desk calls from")
	}
	if c.Tolerance == 0 {
		problems.Addf("REPLICACION_FIRMA_TOLERANCIA", "must be more than 0 seconds")
	}
	// Each is tried beside good values for the rest, so that a fault gets the name of its own setting.
	const other = "X-Espejo-Otra"
	for _, each := range []struct {
		setting string
		scheme  signature.Config
	}{
		{"REPLICACION_FIRMA_CABECERA", signature.Config{Header: c.Header, TimestampHeader: other}},
		{"REPLICACION_FIRMA_CABECERA_TIEMPO", signature.Config{Header: other, TimestampHeader: c.TimestampHeader}},
		{"REPLICACION_FIRMA_PLANTILLA_PATH", signature.Config{PathTemplate: c.PathTemplate}},
		{"REPLICACION_FIRMA_PLANTILLA_CUERPO", signature.Config{BodyTemplate: c.BodyTemplate}},
	} {
		if _, err := signature.New(each.scheme); err != nil {
			problems.Addf(each.setting, "is not valid: %v", err)
		}
	}
	if strings.EqualFold(c.Header, c.TimestampHeader) {
		problems.Addf("REPLICACION_FIRMA_CABECERA_TIEMPO", "must differ from REPLICACION_FIRMA_CABECERA")
	}
}
