package app

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.uber.org/fx"
	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/status"
)

const deliveryTimeout = 15 * time.Second

func (p *Process) hasMonitor() bool { return p.hosts(peer.Monitor) || p.peers[peer.Monitor].Known() }

func newJournal(service Service, log *zap.Logger) incident.Journal {
	return incident.JournalOf(service.Name).Logging(log)
}

// newCourier leaves the events in the journal for as long as there is no monitor.
func newCourier(p *Process, journal incident.Journal, log *zap.Logger) *incident.Courier {
	courier := incident.NewCourier(journal, monitorPeer{p.peers[peer.Monitor]}, log)
	p.tellers = append(p.tellers, courier.Deliver)
	return courier
}

// newQueue gives a service's Reporter. With no monitor to deliver to, it only logs.
func newQueue(p *Process, courier *incident.Courier, log *zap.Logger, metrics prometheus.Registerer, lifecycle fx.Lifecycle) *incident.Queue {
	var deliver func(context.Context, incident.Batch) error
	if p.hasMonitor() {
		deliver = courier.Keep
	}
	queue := incident.NewQueue(log, deliver)
	lifecycle.Append(background(queue.Run))
	promauto.With(metrics).NewCounterFunc(prometheus.CounterOpts{
		Name: "espejo_reports_dropped_total", Help: "Incident reports that never reached the monitor.",
	}, func() float64 { return float64(queue.Dropped()) })
	return queue
}

func newConditions(p *Process, service Service, log *zap.Logger, tasks *Tasks) *incident.Conditions {
	var monitor incident.Monitor = &incident.Tally{}
	if p.hasMonitor() {
		monitor = monitorPeer{p.peers[peer.Monitor]}
	}
	conditions := incident.NewConditions(service.Name, monitor, log, tasks.OncePrepared)
	p.tellers = append(p.tellers, conditions.Sync)
	return conditions
}

// monitorPeer is the monitor as another service reaches it.
type monitorPeer struct{ *peer.Peer }

func (m monitorPeer) Record(ctx context.Context, batch incident.Batch) error {
	_, err := post[struct{}](ctx, m.Peer, incident.IntakePath, batch)
	return err
}

func (m monitorPeer) Compare(ctx context.Context, set incident.Set) (incident.Wanted, error) {
	return post[incident.Wanted](ctx, m.Peer, incident.ComparePath, set)
}

func post[Answer, Question any](ctx context.Context, monitor *peer.Peer, path string, question Question) (Answer, error) {
	ctx, cancel := context.WithTimeout(ctx, deliveryTimeout)
	defer cancel()
	return peer.Post[Answer](ctx, monitor, path, question)
}

// checkIn tells the monitor how the service stands, so that the monitor misses it whatever its own settings say.
func checkIn(p *Process, ready *Readiness, tasks *Tasks) {
	if ready.name == peer.Monitor || !p.hasMonitor() {
		return
	}
	copyID := rand.Text()
	tasks.Go(func(ctx context.Context) {
		for pause := retryPause; ; {
			select {
			case <-time.After(pause):
			case <-ctx.Done():
				return
			}
			looking, cancel := context.WithTimeout(ctx, status.CheckInInterval)
			state := ready.status(looking)
			cancel()
			// A monitor that does not hear this says so itself.
			if _, err := post[struct{}](ctx, p.peers[peer.Monitor], status.CheckInPath, status.CheckIn{Copy: copyID, Service: state}); err == nil {
				pause = status.CheckInInterval
			} else {
				pause = min(2*pause, status.CheckInInterval)
			}
		}
	})
}
