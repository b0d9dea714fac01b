package app

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.uber.org/fx"
	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
)

const deliveryTimeout = 15 * time.Second

// newQueue gives a service's Reporter. With no monitor to deliver to, it only logs.
func newQueue(plan plan, peers peer.Directory, log *zap.Logger, metrics prometheus.Registerer, lifecycle fx.Lifecycle) *incident.Queue {
	var deliver func(context.Context, incident.Batch) error
	if monitor := peers[peer.Monitor]; plan.hosts(peer.Monitor) || monitor.Known() {
		deliver = func(ctx context.Context, batch incident.Batch) error { return deliverTo(ctx, monitor, batch) }
	}
	queue := incident.NewQueue(log, deliver)
	lifecycle.Append(background(queue.Run))
	promauto.With(metrics).NewCounterFunc(prometheus.CounterOpts{
		Name: "espejo_reports_dropped_total", Help: "Incident reports that never reached the monitor.",
	}, func() float64 { return float64(queue.Dropped()) })
	return queue
}

func deliverTo(ctx context.Context, monitor *peer.Peer, batch incident.Batch) error {
	ctx, cancel := context.WithTimeout(ctx, deliveryTimeout)
	defer cancel()
	body, err := json.Marshal(batch, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	reply, err := monitor.Do(ctx, peer.Request{Method: http.MethodPost, Path: incident.IntakePath, Body: body})
	if err == nil && reply.Status >= http.StatusMultipleChoices {
		err = fmt.Errorf("the monitor answered %d %s", reply.Status, reply.Motivo)
	}
	return err
}
