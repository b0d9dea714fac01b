package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/status"
	"github.com/espejo-replica/espejo/monitor/internal/probe"
)

// unanswered says in plain words why a call to another service failed. It asks the service how it stands:
// one that is ready, and yet turned the call away, is too old to know the route.
func (c *Console) unanswered(ctx context.Context, service string, err error) refusal {
	other := probe.Service{Name: service, Peer: c.Peers[service]}
	if !other.Peer.Known() {
		return unavailable("La consola no conoce el servicio %s: está apagado, o al monitor le falta %s_URL.", service, strings.ToUpper(service))
	}
	c.Log.Warn("console call failed", zap.String("to", service), zap.Error(err))
	switch state, silent := other.Status(ctx); {
	case silent != nil:
		return unavailable("El servicio %s no responde. Intente de nuevo en un momento.", service)
	case !state.Ready:
		return unavailable("El servicio %s no puede atender: %s.", service, whyNotReady(state))
	case errors.Is(err, peer.ErrNotDelivered):
		return unavailable("El servicio %s aún no ofrece esto: su versión (%s) es anterior a la de la consola. Hay que actualizarlo.", service, state.Version)
	}
	return unavailable("El servicio %s no pudo contestar. Intente de nuevo en un momento.", service)
}

// unconfirmed is unanswered for a call that changes something, which may have been done all the same.
func (c *Console) unconfirmed(ctx context.Context, service string, err error) error {
	if errors.Is(err, peer.ErrNotDelivered) {
		return unavailable("No se hizo nada. %s", c.unanswered(ctx, service, err).Text)
	}
	return fmt.Errorf("%w: %w", errUnknownFate, err)
}

func whyNotReady(state status.Service) string {
	return cmp.Or(state.Trouble.Words(), "aún no está listo")
}

func unavailable(format string, args ...any) refusal {
	return refusal{http.StatusServiceUnavailable, fmt.Sprintf(format, args...)}
}
