package mirror

import (
	"context"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/espejo-replica/espejo/canonicalizer"
	"github.com/espejo-replica/espejo/catalogos/internal/snapshot"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/status"
)

const watchInterval = 10 * time.Second

// drifted tells whether the rows left a sealed snapshot that Espejo has seen.
func (s *state) drifted() bool { return s.own && s.hashed.Hash() != s.hash }

// foreignSnapshot gives the snapshot that PHP sealed, if the rows still hash to its seal. That may have lacked the headers that are off.
func (s *state) foreignSnapshot() *snapshot.Snapshot {
	if s.own || s.hash == "" {
		return nil
	}
	active := s.hashed.Filter(func(row canonicalizer.Row) bool {
		return !slices.ContainsFunc(snapshot.Headers, func(t *snapshot.Table) bool { return t.Name == row.Catalogue() && !isActive(t, row) })
	})
	for _, rows := range []*canonicalizer.Snapshot{s.hashed, active} {
		if rows.Hash() == s.hash {
			return &snapshot.Snapshot{Catalogues: rows, Hash: s.hash, FromYear: s.fromYear}
		}
	}
	return nil
}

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

// Condition is R18 for as long as there is drift.
func (w *Watchdog) Condition() incident.Condition {
	return incident.Condition{
		Name: "deriva", Codes: []incident.Code{incident.CatalogueChannel}, Causes: []string{drifted.cause},
		Remind: true, Every: watchInterval, Holds: w.look,
	}
}

func (w *Watchdog) look(ctx context.Context, found func(incident.Report)) error {
	s, err := w.mirror.readState(ctx)
	if err != nil {
		return err
	}
	if !s.drifted() {
		w.gauge.Set(0)
		if sealed := s.foreignSnapshot(); sealed != nil {
			return w.mirror.adopt(ctx, sealed)
		}
		return nil
	}
	w.gauge.Set(1)
	if hashes := [2]string{s.hash, s.hashed.Hash()}; hashes != w.explained {
		var lasting bool
		// The drift is told even if its rows cannot be named now.
		if w.explanation, lasting, _ = w.mirror.explainDrift(ctx); !lasting {
			hashes = [2]string{}
		}
		w.explained = hashes
	}
	explained := alarm{drifted.cause, drifted.message + "\n" + w.explanation}
	found(explained.report(map[string]string{"hash": s.hash, "hashVivo": s.hashed.Hash()}))
	return nil
}
