// Package monitor is the service that records incidents and tells people of them.
package monitor

import (
	"context"
	"time"

	"go.uber.org/fx"
	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/monitor/internal/alert"
	"github.com/espejo-replica/espejo/monitor/internal/console"
	"github.com/espejo-replica/espejo/monitor/internal/delivery"
	"github.com/espejo-replica/espejo/monitor/internal/incidents"
	"github.com/espejo-replica/espejo/monitor/internal/mail"
	"github.com/espejo-replica/espejo/monitor/internal/probe"
	"github.com/espejo-replica/espejo/monitor/internal/tables"
)

var needs = portal.Needs{Migrations: tables.Migrations}

// Service describes the service to a program.
func Service() app.Service {
	return app.Service{
		Name: peer.Monitor, Summary: "Espejo's incidents, mail and console", Addr: "127.0.0.1:8083",
		Needs: needs, Wiring: app.Wire(Module), Commands: Commands,
	}
}

// Module wires the service.
func Module(config Config) fx.Option {
	return fx.Options(
		fx.Supply(config, fx.Private),
		fx.Provide(openDatabase, newStore, newQueues, newAnnouncer, newProbes, fx.Private),
		fx.Invoke(record, announce, watch, beat, measure, serveConsole),
	)
}

func openDatabase(host *app.Host, config Config) (*database.DB, error) {
	db, err := host.Database(config.Database, database.Pool{Connections: 4})
	if err != nil {
		return nil, err
	}
	host.Prepare(portal.NewSchema(db, needs).Prepare)
	host.Check(db.Ping)
	return db, nil
}

func newStore(host *app.Host, config Config, db *database.DB) *incidents.Store {
	return incidents.NewStore(db, host.Clock, incidents.Timing{Gather: config.Gather.Duration(), Remind: config.Remind.Duration()})
}

// queues has one queue for each channel that is set up.
type queues map[string]*delivery.Queue

func newQueues(host *app.Host, config Config, db *database.DB) queues {
	all := queues{}
	if lacking := config.Channels.Mail.Lacks(); lacking == "" {
		all[delivery.Mail] = delivery.NewQueue(db, delivery.Mail, mail.Sender{Config: config.Channels.Mail, Clock: host.Clock}, host.Log)
	} else {
		host.Log.Warn("incidents are mailed to nobody", zap.String("unset", lacking))
	}
	if config.Channels.Webhook != "" {
		all[delivery.Webhook] = delivery.NewQueue(db, delivery.Webhook, delivery.Hook(config.Channels.Webhook), host.Log)
	}
	return all
}

func newAnnouncer(host *app.Host, config Config, store *incidents.Store, all queues) *alert.Announcer {
	announcer := &alert.Announcer{Store: store, Clock: host.Clock, Log: host.Log}
	if queue := all[delivery.Mail]; queue != nil {
		staff, reception := config.Channels.Mail.Recipients()
		announcer.Audiences = []alert.Audience{{Queue: queue, To: staff}, {Queue: queue, To: reception, Codes: alert.ReceptionCodes}}
	}
	if queue := all[delivery.Webhook]; queue != nil {
		announcer.Audiences = append(announcer.Audiences, alert.Audience{Queue: queue, To: []string{delivery.Webhook}})
	}
	return announcer
}

// newProbes holds a place for every service: which are in this process is known only once all are wired.
func newProbes(host *app.Host) []probe.Service {
	var services []probe.Service
	for _, name := range []string{peer.Gateway, peer.Reservaciones, peer.Catalogos} {
		services = append(services, probe.Service{Name: name, Peer: host.Peers[name], Incidents: host.Incidents})
	}
	return services
}

func record(host *app.Host, store *incidents.Store) {
	incidents.Mount(host.Routes, store, host.Log)
	host.Every(time.Hour, "retention", store.Purge)
}

func announce(host *app.Host, announcer *alert.Announcer, all queues) {
	oncePrepared(host, announcer.Run)
	for _, queue := range all {
		oncePrepared(host, queue.Run)
	}
}

func oncePrepared(host *app.Host, task func(context.Context)) {
	host.Go(func(ctx context.Context) {
		select {
		case <-host.Prepared():
			task(ctx)
		case <-ctx.Done():
		}
	})
}

func watch(host *app.Host, config Config, services []probe.Service, store *incidents.Store, announcer *alert.Announcer) {
	for _, service := range services {
		host.Go(func(ctx context.Context) { service.Watch(ctx, probe.Usual) })
	}
	outage := &alert.Outage{Announcer: announcer, Remind: config.Remind.Duration()}
	host.Go(func(ctx context.Context) { probe.Usual.Watch(ctx, store.Writable, outage) })
}

// beat does not wait for the database: a monitor without one still mails, so it is alive.
func beat(host *app.Host, config Config) {
	if config.Heartbeat != "" {
		host.Go(func(ctx context.Context) { delivery.Beat(ctx, config.Heartbeat, time.Minute, host.Log) })
	}
}

func serveConsole(host *app.Host, config Config, store *incidents.Store, services []probe.Service, all queues) {
	host.Admin.Handle("/", (&console.Console{
		Password: config.Password, Store: store, Services: services, Queues: all, Version: app.Version(), Clock: host.Clock, Log: host.Log,
	}).Handler())
}
