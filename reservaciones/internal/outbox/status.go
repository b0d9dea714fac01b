package outbox

import (
	"context"
	"fmt"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/status"
)

const (
	recordInterval = 10 * time.Second
	briefTimeout   = 2 * time.Second
)

// pollRecord is the one row of espejo_sondeo.
type pollRecord struct {
	ID   int
	Last int64 `gorm:"column:ultimo"` // Unix seconds
}

func (pollRecord) TableName() string { return "espejo_sondeo" }

func (o *Outbox) notePoll() {
	o.lastPoll.Store(o.Clock.Now().Unix())
	signal(o.polled)
}

// RecordPolls keeps the time of the last poll in the database, for other copies and the next start.
// It writes once in ten seconds at most, and once more when ctx ends.
func (o *Outbox) RecordPolls(ctx context.Context) {
	for ctx.Err() == nil {
		select {
		case <-o.polled:
			o.recordPoll(ctx)
		case <-ctx.Done():
		}
		select {
		case <-time.After(recordInterval):
		case <-ctx.Done():
		}
	}
	if len(o.polled) > 0 {
		o.recordPoll(ctx)
	}
}

func (o *Outbox) recordPoll(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), briefTimeout)
	defer cancel()
	last := o.lastPoll.Load()
	if err := o.DB.Write(ctx, func(tx *database.Tx) error {
		return tx.Model(&pollRecord{ID: 1}).Where("ultimo < ?", last).Update("ultimo", last).Error
	}); err != nil {
		signal(o.polled) // for the next round; the watchdog logs a database that is down
	}
}

// readLastPoll gives the latest poll to any copy, or the zero time if there was none.
func (o *Outbox) readLastPoll(ctx context.Context) (time.Time, error) {
	recorded := pollRecord{ID: 1}
	if err := o.Reads.Read(ctx).Find(&recorded).Error; err != nil {
		return time.Time{}, fmt.Errorf("read the last poll: %w", err)
	}
	if last := max(recorded.Last, o.lastPoll.Load()); last != 0 {
		return time.Unix(last, 0).In(o.Clock.Now().Location()), nil
	}
	return time.Time{}, nil
}

// Status reads how the outbox stands now.
func (o *Outbox) Status(ctx context.Context) (*status.Outbox, error) {
	var counted struct{ Depth, Stuck, Oldest, Seconds int }
	err := o.Reads.Read(ctx).Model(&Mark{}).Where(isOpen).
		Select("COUNT(*) AS depth, MIN(idReplicacion) AS oldest, MAX(" + o.DB.SecondsSince("replicacionFechaAlta") + ") AS seconds," +
			" (SELECT COUNT(*) FROM rsv_replicacion WHERE replicacionEstado = 'Error') AS stuck").Scan(&counted).Error
	if err != nil {
		return nil, fmt.Errorf("count the marks: %w", err)
	}
	found := status.Outbox{Depth: counted.Depth, Stuck: counted.Stuck, OldestMark: counted.Oldest, OldestSeconds: int64(max(counted.Seconds, 0))}
	found.LastPoll, err = o.readLastPoll(ctx)
	return &found, err
}

var (
	depthMetric    = prometheus.NewDesc("espejo_outbox_depth", "Marks that wait for a verdict.", nil, nil)
	ageMetric      = prometheus.NewDesc("espejo_outbox_oldest_seconds", "Age of the oldest mark that waits for a verdict.", nil, nil)
	failedMetric   = prometheus.NewDesc("espejo_outbox_failed", "Marks in Error, which wait for an operator.", nil, nil)
	lastPollMetric = prometheus.NewDesc("espejo_outbox_last_poll_timestamp_seconds", "When the front desk last polled; 0 is never.", nil, nil)
)

// Describe implements prometheus.Collector.
func (o *Outbox) Describe(metrics chan<- *prometheus.Desc) {
	for _, metric := range []*prometheus.Desc{depthMetric, ageMetric, failedMetric, lastPollMetric} {
		metrics <- metric
	}
}

// Collect implements prometheus.Collector. While the database is down it gives nothing, not old figures.
func (o *Outbox) Collect(metrics chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), briefTimeout)
	defer cancel()
	found, err := o.Status(ctx)
	if err != nil {
		return
	}
	for metric, value := range map[*prometheus.Desc]int64{
		depthMetric: int64(found.Depth), ageMetric: found.OldestSeconds, failedMetric: int64(found.Stuck), lastPollMetric: max(found.LastPoll.Unix(), 0),
	} {
		metrics <- prometheus.MustNewConstMetric(metric, prometheus.GaugeValue, float64(value))
	}
}
