package probe

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/status"
)

// timeout outlasts a service's own check of its database, so that the service gets to name that cause.
const timeout = 3 * time.Second

// cause is the same whether a service is silent or not ready, so that one outage is one incident.
const cause = "no_listo"

// Service is one of the others, as the monitor sees it. It is the Listener that raises and clears its E10.
type Service struct {
	Name      string
	Peer      *peer.Peer
	Incidents incident.Reporter
}

// Status asks the service how it stands. One that answers, but is not ready, gives no error.
func (s Service) Status(ctx context.Context) (state status.Service, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	reply, err := s.Peer.Do(ctx, peer.Request{Method: http.MethodGet, Path: status.Path})
	switch {
	case err != nil:
		return state, err
	case reply.Status != http.StatusOK || json.Unmarshal(reply.Body, &state) != nil:
		return status.Service{}, fmt.Errorf("%s answered %d, and not with its state", status.Path, reply.Status)
	case state.Name != s.Name:
		return status.Service{}, fmt.Errorf("its URL leads to %q", state.Name)
	}
	return state, nil
}

// Watch probes the service until ctx ends. One that is not part of this installation has nothing left open.
func (s Service) Watch(ctx context.Context, pace Pace) {
	if !s.Peer.Known() {
		s.Up(ctx)
		return
	}
	pace.Watch(ctx, s.ready, s)
}

func (s Service) ready(ctx context.Context) error {
	state, err := s.Status(ctx)
	if err == nil && !state.Ready {
		return errors.New(state.Problem)
	}
	return err
}

// Up clears every time, since another copy of the monitor, or an earlier run, may have raised the incident.
func (s Service) Up(context.Context) {
	s.Incidents.Clear(incident.Clearance{Codes: []incident.Code{incident.NotReady}, Subject: s.Name, Cause: cause})
}

// Down implements Listener.
func (s Service) Down(_ context.Context, problem error) {
	s.Incidents.Report(incident.Report{
		Code: incident.NotReady, Subject: s.Name, Cause: cause,
		Message: fmt.Sprintf("El servicio %s no puede atender: %v", s.Name, problem),
	})
}
