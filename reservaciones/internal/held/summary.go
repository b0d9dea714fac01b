package held

import (
	"context"
	"fmt"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"gorm.io/gorm"

	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

const scrapeTimeout = 2 * time.Second

// Summary is a held snapshot as commands print it.
type Summary struct {
	Pointer  int       `json:"idReservacionPrivado"`
	Folio    *int64    `json:"reservacionNo"`
	Member   string    `json:"membresiaNo"`
	Version  int       `json:"replicaVersion"`
	Motivo   string    `json:"motivo"`
	Message  string    `json:"mensaje"`
	Since    time.Time `json:"desde"`
	Received time.Time `json:"recibida"`
	Expired  bool      `json:"vencida"`
}

// Summary gives its times in the zone of now.
func (s *Snapshot) Summary(now time.Time) Summary {
	summary := Summary{
		Pointer: int(s.Pointer), Member: s.Member, Version: s.Version, Motivo: s.Motivo, Message: s.Message,
		Since: time.Unix(s.Since, 0).In(now.Location()), Received: time.Unix(s.Received, 0).In(now.Location()), Expired: s.Expired(now),
	}
	if s.Folio.Valid {
		summary.Folio = new(s.Folio.Int64)
	}
	return summary
}

// List gives all that is held, oldest first.
func List(q *database.Tx, now time.Time) ([]Summary, error) { return summaries(q.DB, now) }

// Of gives what is held under a private id, or nil.
func Of(q *database.Tx, now time.Time, pointer store.Pointer) (*Summary, error) {
	found, err := summaries(q.Where("idReservacionPrivado = ?", int(pointer)), now)
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], nil
}

// WithFolio gives what is held under a folio, which a restored front desk may have used twice.
func WithFolio(q *database.Tx, now time.Time, folio int) ([]Summary, error) {
	return summaries(q.Where("reservacionNo = ?", folio), now)
}

// Under gives what is held under some private ids.
func Under(q *database.Tx, now time.Time, pointers []int) ([]Summary, error) {
	return summaries(q.Where("idReservacionPrivado IN "+database.List(pointers)), now)
}

// OfMembers gives what is held for some members' numbers.
func OfMembers(q *database.Tx, now time.Time, numbers []string) ([]Summary, error) {
	return summaries(q.Where("membresiaNo IN ?", numbers), now)
}

// Awaiting gives what shares a wait.
func Awaiting(q *database.Tx, now time.Time, wait Wait) ([]Summary, error) {
	return summaries(q.Where("espera = ?", wait), now)
}

// Pointers gives, oldest first, the private ids that are held with a motivo or, unless wanted, with any other. It reads only an index.
func Pointers(q *database.Tx, motivo string, wanted bool) (pointers []int, err error) {
	err = q.Model(&Snapshot{}).Where("(motivo = ?) = ?", motivo, wanted).Order("recibida, idReservacionPrivado").Pluck("idReservacionPrivado", &pointers).Error
	return pointers, err
}

func summaries(query *gorm.DB, now time.Time) ([]Summary, error) {
	var found []Snapshot
	if err := query.Omit("Body").Order("desde, idReservacionPrivado").Find(&found).Error; err != nil {
		return nil, fmt.Errorf("read held snapshots: %w", err)
	}
	listed := make([]Summary, len(found))
	for i := range found {
		listed[i] = found[i].Summary(now)
	}
	return listed, nil
}

// Totals counts what is held.
type Totals struct {
	Held, Expired int
	// Oldest is when the oldest snapshot was received, in Unix seconds, or 0.
	Oldest int64
}

// Count reads only an index.
func Count(q *database.Tx, now time.Time) (totals Totals, err error) {
	err = q.Model(&Snapshot{}).
		Select("COUNT(*) AS held, COUNT(CASE WHEN recibida < ? THEN 1 END) AS expired, COALESCE(MIN(recibida), 0) AS oldest", freshSince(now)).Scan(&totals).Error
	if err != nil {
		return totals, fmt.Errorf("count held snapshots: %w", err)
	}
	return totals, nil
}

var (
	heldMetric    = prometheus.NewDesc("espejo_held_snapshots", "Refused snapshots that are held.", nil, nil)
	expiredMetric = prometheus.NewDesc("espejo_held_expired", "Held snapshots that only a person can apply.", nil, nil)
	ageMetric     = prometheus.NewDesc("espejo_held_oldest_seconds", "Age of the oldest held snapshot.", nil, nil)
)

// Metrics is a prometheus.Collector of the Totals. While the database is down it gives nothing.
type Metrics struct {
	Reads *database.DB
	Clock clock.Clock
}

// Describe implements prometheus.Collector.
func (Metrics) Describe(metrics chan<- *prometheus.Desc) {
	for _, metric := range []*prometheus.Desc{heldMetric, expiredMetric, ageMetric} {
		metrics <- metric
	}
}

// Collect implements prometheus.Collector.
func (m Metrics) Collect(metrics chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	now, age := m.Clock.Now(), 0
	totals, err := Count(m.Reads.Read(ctx), now)
	if err != nil {
		return
	}
	if totals.Held > 0 {
		age = max(int(now.Unix()-totals.Oldest), 0)
	}
	for metric, value := range map[*prometheus.Desc]int{heldMetric: totals.Held, expiredMetric: totals.Expired, ageMetric: age} {
		metrics <- prometheus.MustNewConstMetric(metric, prometheus.GaugeValue, float64(value))
	}
}
