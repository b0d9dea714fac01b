package client

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/espejo-replica/espejo/gateway/client/signature"
)

// ErrSignatureHeaders is within a [*ReplyError] when the gateway did not find the signature's two
// headers, and so looked at neither the secret nor the clock.
var ErrSignatureHeaders = errors.New("the gateway did not find the signature's headers")

// Every release of the gateway names the headers that it reads in this sentence, and nowhere else.
var wantedHeaders = regexp.MustCompile(`: (\S+) lleva 64 dígitos hexadecimales y (\S+), segundos Unix`)

// headerFault compares the headers that a 401 asks for with those that were sent.
func headerFault(reply *Reply, sent signature.Config) error {
	wanted := wantedHeaders.FindStringSubmatch(reply.Message)
	if reply.Status != http.StatusUnauthorized || wanted == nil {
		return nil
	}
	header, timestamp := cmp.Or(sent.Header, signature.DefaultHeader), cmp.Or(sent.TimestampHeader, signature.DefaultTimestampHeader)
	if strings.EqualFold(wanted[1], header) && strings.EqualFold(wanted[2], timestamp) {
		return fmt.Errorf("%w: %s and %s were sent, so check that every proxy passes them on", ErrSignatureHeaders, header, timestamp)
	}
	return fmt.Errorf("%w: it has other header settings, REPLICACION_FIRMA_CABECERA=%s and REPLICACION_FIRMA_CABECERA_TIEMPO=%s, "+
		"and this sender uses %s and %s", ErrSignatureHeaders, wanted[1], wanted[2], header, timestamp)
}
