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

const rollTimeout = 500 * time.Millisecond

// cause is the same whether a service is silent or not ready, so that one outage is one incident.
const cause = "no_listo"

// Service is one of the others, as the monitor sees it. It is the Listener that raises and clears its E10.
type Service struct {
	Name      string
	Peer      *peer.Peer
	Register  *Register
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

// Watch looks at the service until ctx ends.
func (s Service) Watch(ctx context.Context, pace Pace) { pace.Watch(ctx, s.ready, s) }

// Sighting is how a service stands, by its own answer if the monitor has its address, and by its check-ins.
type Sighting struct {
	status.Service
	// Absent is a service that is not part of this installation, as far as the monitor knows.
	Absent bool
	// Silent is one that gave no answer, or no longer checks in.
	Silent bool
}

// Look gives the service's Sighting. While the monitor's database is down, only an answer counts.
func (s Service) Look(ctx context.Context) Sighting {
	reading, cancel := context.WithTimeout(ctx, rollTimeout)
	roll, _ := s.Register.Roll(reading)
	cancel()
	presence, silent := roll[s.Name], Sighting{Service: status.Service{Name: s.Name}, Silent: true}
	if s.Peer.Known() {
		state, err := s.Status(ctx)
		if err != nil {
			silent.Problem = err.Error()
			return silent
		}
		state.Faults = presence.Last.Faults
		if state.Ready && state.ChecksIn && presence.Overdue {
			state.Ready, state.Problem = false, "responde, pero sus avisos no llegan al monitor. Revise su MONITOR_URL"
		}
		return Sighting{Service: state}
	}
	switch {
	case presence.Last.Name == "":
		return Sighting{Service: silent.Service, Absent: true}
	case presence.Overdue:
		silent.Problem = "dejó de presentarse ante el monitor"
		return silent
	}
	return Sighting{Service: presence.Last}
}

func (s Service) ready(ctx context.Context) error {
	if seen := s.Look(ctx); !seen.Ready && !seen.Absent {
		return errors.New(seen.Problem)
	}
	return nil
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
