package delivery

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/textproto"
	"regexp"
	"strings"
)

// settingName finds the settings that a transport's error says to look at.
var settingName = regexp.MustCompile(`\b(MAIL|MONITOR)_[A-Z_]+\*?`)

// reason tells the staff, in Spanish, why a parcel was not sent. The log keeps the error itself.
func reason(to string, failure error) string {
	text := happened(to, failure)
	if settings := settingName.FindAllString(failure.Error(), -1); settings != nil {
		text += " Revise " + strings.Join(settings, ", ") + "."
	}
	return text
}

func happened(to string, failure error) string {
	if answer, answered := errors.AsType[*textproto.Error](failure); answered {
		if errors.As(failure, new(RefusalError)) {
			return fmt.Sprintf("El servidor rechazó el mensaje para %s, con el código %d.", to, answer.Code)
		}
		return fmt.Sprintf("El servidor no aceptó la conexión, la cuenta o el remitente, con el código %d.", answer.Code)
	}
	if status, answered := errors.AsType[statusError](failure); answered {
		return fmt.Sprintf("El servidor contestó con el código %d.", status)
	}
	switch {
	case errors.As(failure, new(*tls.CertificateVerificationError)), errors.As(failure, new(x509.HostnameError)):
		return "El certificado del servidor no es de confianza."
	case errors.As(failure, new(*fs.PathError)):
		return "No se pudo usar un archivo o una carpeta."
	case errors.Is(failure, context.DeadlineExceeded):
		return "El servidor no contestó a tiempo."
	case errors.As(failure, new(*net.OpError)):
		return "No hay conexión con el servidor."
	}
	return "No se pudo completar el envío."
}
