package console_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/app/apptest"
	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/internal/staff"
	"github.com/espejo-replica/espejo/internal/status"
	"github.com/espejo-replica/espejo/internal/summary"
	"github.com/espejo-replica/espejo/monitor"
	"github.com/espejo-replica/espejo/monitor/internal/incidents"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

const password, receptionPassword = "contraseña de prueba", "la de recepción"

var start = time.Date(2027, time.March, 12, 16, 40, 0, 0, time.FixedZone("CST", -6*3600))

// world is what the other services say of themselves.
type world struct {
	outbox        status.Outbox
	catalogue     status.Catalogue
	catalogosDown error
	catalogosOff  bool
	gatewayOff    []string
	traffic       summary.Reservations
	trafficFails  error
	// known are the reservations, by the number that an incident has.
	known map[staff.Ref]staff.Identity
}

func healthy() world {
	return world{
		outbox:    status.Outbox{Depth: 2, OldestMark: 8841, OldestSeconds: 3, LastPoll: start.Add(-4 * time.Second)},
		catalogue: status.Catalogue{Hash: "e114c393a07f5d21b86c44e0", AppliedAt: start.Add(-5 * time.Hour)},
	}
}

// site is a real monitor, beside services whose state the test sets.
type site struct {
	url   string
	db    *dbtest.Database
	clock *clock.Manual
	store *incidents.Store

	mu    sync.Mutex
	world world
}

func newSite(t *testing.T, db *dbtest.Database, changes map[string]string) *site {
	t.Helper()
	s := &site{db: db, clock: clock.NewManual(start), world: healthy()}
	describing := func(name string, fill func(*status.Service) error) app.Service {
		return apptest.Stub(name, func(ready *app.Readiness, routes app.Routes) {
			if name == peer.Reservaciones {
				s.answerAsReservaciones(routes)
			}
			ready.Describe(func(_ context.Context, state *status.Service) error {
				s.mu.Lock()
				defer s.mu.Unlock()
				return fill(state)
			})
		})
	}
	source := settings.Source{changes, db.Settings, {
		"ADMIN_PASSWORD": password, "RECEPCION_PASSWORD": receptionPassword, "MONITOR_CORREO_CARPETA": t.TempDir(), "REPLICACION_MONITOREO_ESPERA": "86400",
	}}
	process := apptest.Start(t, source, s.clock, monitor.Service(),
		describing(peer.Reservaciones, func(state *status.Service) error {
			state.Outbox = new(s.world.outbox)
			return nil
		}),
		describing(peer.Catalogos, func(state *status.Service) error {
			if s.world.catalogosDown == nil && !s.world.catalogosOff {
				state.Catalogue = new(s.world.catalogue)
			}
			return s.world.catalogosDown
		}),
		describing(peer.Gateway, func(state *status.Service) error {
			state.Off = s.world.gatewayOff
			return nil
		}),
	).AwaitReady(t)
	s.url, s.store = "http://"+process.AdminAddr(), incidents.NewStore(db.DB, s.clock, incidents.Timing{})
	return s
}

func (s *site) answerAsReservaciones(routes app.Routes) {
	summary.Mount(routes, s.db.DB, s.clock, func(_ *database.Tx, _ time.Time, report *summary.Report) error {
		s.mu.Lock()
		defer s.mu.Unlock()
		report.Reservations = new(s.world.traffic)
		return s.world.trafficFails
	})
	staff.Identify.Mount(routes, func(_ context.Context, refs []staff.Ref) (found []staff.Identity, _ error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, ref := range refs {
			found = append(found, s.world.known[ref])
		}
		return found, nil
	})
}

func (s *site) set(change func(*world)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.world = healthy()
	change(&s.world)
}

// report stores reports that happened some time ago.
func (s *site) report(t *testing.T, age time.Duration, reports ...incident.Report) {
	t.Helper()
	var batch incident.Batch
	for _, each := range reports {
		batch.Events = append(batch.Events, incident.Event{Report: &each, AgeSeconds: int64(age.Seconds())})
	}
	require.NoError(t, s.store.Record(t.Context(), batch))
}

func (s *site) states(t *testing.T) (counts map[incidents.State]int) {
	t.Helper()
	all, err := s.store.List(t.Context(), incidents.Filter{All: true})
	require.NoError(t, err)
	counts = map[incidents.State]int{}
	for _, each := range all {
		counts[each.State]++
	}
	return counts
}

func strangers(from, count int) (reports []incident.Report) {
	for id := from; id < from+count; id++ {
		reports = append(reports, incident.Report{
			Code: incident.UnknownMember, Subject: fmt.Sprint(id), Cause: "entrante",
			Message: fmt.Sprintf("No se aplicó la reservación %d (folio %d) del sistema privado. La membresía 4417 no existe en el portal.", id, id-429700),
			Context: map[string]string{"idReservacionPrivado": fmt.Sprint(id), "membresiaNo": "4417", "replicaVersion": "3"},
		})
	}
	return reports
}

var noRooms = incident.Report{
	Code: incident.NoRooms, Subject: "8832", Cause: "sin_cupo", Context: map[string]string{"idReservacion": "20417"},
	Message: "Reservación 20417 del portal (marca 8832): el sistema privado no tiene cupo del 2027-04-02 al 2027-04-05, y quedó rechazada.",
}

// ordinaryDay leaves 15 resolved incidents, with ids 1 to 15, then two R4, an E12 and an E4.
func (s *site) ordinaryDay(t *testing.T) {
	t.Helper()
	for i, burst := range []struct{ hoursAgo, count int }{{22, 1}, {19, 2}, {8, 3}, {7, 6}, {6, 2}, {2, 1}} {
		s.report(t, time.Duration(burst.hoursAgo)*time.Hour, strangers(500000+10*i, burst.count)...)
	}
	_, err := s.store.Resolve(t.Context(), incidents.Filter{})
	require.NoError(t, err)
	s.report(t, 2*time.Hour, strangers(500123, 2)...)
	stale := incident.Report{Code: incident.BadSignature, Subject: "gateway", Cause: "firma_caducada", Message: "Se rechazó una solicitud de 203.0.113.7. La firma caducó."}
	s.report(t, time.Hour, stale, stale, stale)
	_, err = s.store.Acknowledge(t.Context(), incidents.Filter{Code: stale.Code})
	require.NoError(t, err)
	s.report(t, 12*time.Minute, noRooms)
}
