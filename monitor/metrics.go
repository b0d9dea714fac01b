package monitor

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/espejo-replica/espejo/monitor/internal/delivery"
	"github.com/espejo-replica/espejo/monitor/internal/incidents"
	"github.com/espejo-replica/espejo/monitor/internal/notice"
)

const scrapeTimeout = 3 * time.Second

// otherCodes is the label of the codes that the front desk chose.
const otherCodes = "otro"

var (
	openIncidents = prometheus.NewDesc("espejo_incidents_open", "Incidents that are not resolved.", []string{"codigo"}, nil)
	unsentNotices = prometheus.NewDesc("espejo_notices_unsent", "Messages that wait for their server.", []string{"canal"}, nil)
)

// gauges reads the database at each scrape, so that every copy gives the same figures.
type gauges struct {
	store  *incidents.Store
	queues queues
}

func measure(metrics prometheus.Registerer, store *incidents.Store, all queues) error {
	return metrics.Register(gauges{store, all})
}

func (gauges) Describe(out chan<- *prometheus.Desc) {
	out <- openIncidents
	out <- unsentNotices
}

func (g gauges) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	tallies, err := g.store.Unresolved(ctx)
	if err != nil {
		return // no figure is better than a wrong one
	}
	open := map[string]int{otherCodes: 0}
	for _, code := range notice.Codes() {
		open[string(code)] = 0
	}
	for _, tally := range tallies {
		label := string(tally.Code)
		if _, ours := open[label]; !ours {
			label = otherCodes
		}
		open[label] += tally.Count
	}
	for label, count := range open {
		out <- prometheus.MustNewConstMetric(openIncidents, prometheus.GaugeValue, float64(count), label)
	}
	for _, channel := range []string{delivery.Mail, delivery.Webhook} {
		var backlog delivery.Backlog
		if queue := g.queues[channel]; queue != nil {
			if backlog, err = queue.Backlog(ctx); err != nil {
				return
			}
		}
		out <- prometheus.MustNewConstMetric(unsentNotices, prometheus.GaugeValue, float64(backlog.Count), channel)
	}
}
