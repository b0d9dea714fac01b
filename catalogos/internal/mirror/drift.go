package mirror

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/status"
)

// drifted tells whether the rows left a sealed snapshot that Espejo has seen.
func (s *state) drifted() bool { return s.own && s.hashed.Hash() != s.hash }

// Describe fills the channel's part of the status that the monitor reads.
func (m *Mirror) Describe(ctx context.Context, service *status.Service) error {
	s, err := m.readState(ctx)
	if err == nil {
		service.Catalogue = &status.Catalogue{Hash: s.hash, AppliedAt: s.appliedAt, Drifted: s.drifted()}
	}
	return err
}

// A Watchdog notices writes behind the channel.
type Watchdog struct {
	mirror *Mirror
	gauge  prometheus.Gauge
	// cleared starts false, because the drift of an earlier run may have ended while none was watching.
	cleared bool
	// explanation is that of the sealed and live hashes in explained, so lasting drift costs one comparison.
	explanation string
	explained   [2]string
}

// NewWatchdog registers the drift metric.
func NewWatchdog(m *Mirror, metrics prometheus.Registerer) *Watchdog {
	return &Watchdog{mirror: m, gauge: promauto.With(metrics).NewGauge(prometheus.GaugeOpts{
		Name: "espejo_catalogue_drift", Help: "1 while the portal's catalogues differ from the hash that Espejo sealed, else 0.",
	})}
}

// Check raises R18 while there is drift, and clears it once when there is none. Calls must not overlap.
func (w *Watchdog) Check(ctx context.Context) error {
	s, err := w.mirror.readState(ctx)
	switch {
	case err != nil:
		return err
	case s.drifted():
		w.cleared = false
		w.gauge.Set(1)
		return w.raise(ctx, s.hash, s.hashed.Hash())
	case !w.cleared:
		w.cleared = true
		w.gauge.Set(0)
		w.mirror.incidents.Clear(incident.Clearance{Codes: []incident.Code{incident.CatalogueChannel}, Subject: subject, Cause: drifted.cause})
	}
	return nil
}

// raise tells of the drift even if its rows cannot be named.
func (w *Watchdog) raise(ctx context.Context, sealed, live string) (err error) {
	if hashes := [2]string{sealed, live}; hashes != w.explained {
		var lasting bool
		if w.explanation, lasting, err = w.mirror.explainDrift(ctx); !lasting {
			hashes = [2]string{}
		}
		w.explained = hashes
	}
	w.mirror.report(alarm{drifted.cause, drifted.message + "\n" + w.explanation}, map[string]string{"hash": sealed, "hashVivo": live})
	return err
}
