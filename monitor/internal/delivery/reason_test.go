package delivery

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/textproto"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAFailureIsToldInSpanish(t *testing.T) {
	for want, failure := range map[string]error{
		"El servidor rechazó el mensaje para ana@example.com, con el código 550.": RefusalError{Cause: &textproto.Error{Code: 550, Msg: "No such user"}},
		"El servidor no aceptó la conexión, la cuenta o el remitente, con el código 535. Revise MAIL_USERNAME, MAIL_OAUTH_*.": fmt.Errorf(
			"login: %w; check MAIL_USERNAME, or use the MAIL_OAUTH_* settings", &textproto.Error{Code: 535}),
		"El servidor contestó con el código 404. Revise MONITOR_WEBHOOK_URL.": fmt.Errorf("call MONITOR_WEBHOOK_URL: %w", RefusalError{Cause: statusError(404)}),
		"El certificado del servidor no es de confianza.":                     &tls.CertificateVerificationError{Err: errors.New("unknown authority")},
		"El servidor no contestó a tiempo.":                                   context.DeadlineExceeded,
		"No se pudo completar el envío. Revise MAIL_ENCRYPTION.":              errors.New("no STARTTLS, which MAIL_ENCRYPTION=tls requires"),
	} {
		require.Equal(t, want, reason("ana@example.com", failure))
	}
}
