// Package monitor is the service that records incidents and tells people of them.
package monitor

import (
	"context"
	"net/http"
	"slices"
	"time"
	"unicode/utf8"

	"go.uber.org/fx"
	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/monitor/internal/alert"
	"github.com/espejo-replica/espejo/monitor/internal/console"
	"github.com/espejo-replica/espejo/monitor/internal/delivery"
	"github.com/espejo-replica/espejo/monitor/internal/incidents"
	"github.com/espejo-replica/espejo/monitor/internal/mail"
	"github.com/espejo-replica/espejo/monitor/internal/probe"
	"github.com/espejo-replica/espejo/monitor/internal/tables"
	"github.com/espejo-replica/espejo/monitor/internal/weekly"
)

const (
	connections      = 2
	shortestPassword = 12
)

var needs = portal.Needs{Migrations: tables.Migrations}

// Service describes the service to a program.
func Service() app.Service {
	return app.Service{
		Name: peer.Monitor, Summary: "Espejo's incidents, mail and console", Addr: "127.0.0.1:8083",
		Pools: []int{connections}, Needs: needs, Wiring: app.Wire(Module), Commands: Commands, Summarize: weekly.Summarize,
	}
}

// Module wires the service.
func Module(config Config) fx.Option {
	return fx.Options(
		fx.Supply(config, fx.Private),
		fx.Provide(openDatabase, newStore, newQueues, newAnnouncer, newRegister, newProbes, newConsole, fx.Private),
		fx.Invoke(record, takeCheckIns, announce, watch, beat, measure, sendSummaries, serveConsole),
	)
}

func openDatabase(config Config, pools *app.Pools) (*database.DB, error) {
	return pools.Open(config.Database, database.Pool{Connections: connections})
}

// newStore asks for the schema so that the service migrates before it answers.
func newStore(config Config, db *database.DB, _ *portal.Schema, now clock.Clock) *incidents.Store {
	return incidents.NewStore(db, now, incidents.Timing{Gather: config.Gather.Duration(), Remind: config.Remind.Duration()})
}

// queues has one queue for each channel that is set up.
type queues map[string]*delivery.Queue

func newQueues(config Config, db *database.DB, now clock.Clock, log *zap.Logger) queues {
	all := queues{}
	if lacking := config.Channels.Mail.Lacks(); lacking == "" {
		all[delivery.Mail] = delivery.NewQueue(db, delivery.Mail, mail.Sender{Config: config.Channels.Mail, Clock: now}, log)
	} else {
		log.Warn("incidents are mailed to nobody", zap.String("unset", lacking))
	}
	if config.Channels.Webhook != "" {
		all[delivery.Webhook] = delivery.NewQueue(db, delivery.Webhook, delivery.Hook(config.Channels.Webhook), log)
	}
	return all
}

func newAnnouncer(config Config, store *incidents.Store, all queues, now clock.Clock, log *zap.Logger) *alert.Announcer {
	announcer := &alert.Announcer{Store: store, Clock: now, Log: log}
	if queue := all[delivery.Mail]; queue != nil {
		staff, reception := config.Channels.Mail.Recipients()
		announcer.Audiences = []alert.Audience{{Queue: queue, To: staff}, {Queue: queue, To: reception, Codes: alert.ReceptionCodes}}
	}
	if queue := all[delivery.Webhook]; queue != nil {
		announcer.Audiences = append(announcer.Audiences, alert.Audience{Queue: queue, To: []string{delivery.Webhook}})
	}
	return announcer
}

func newRegister(db *database.DB) *probe.Register { return probe.NewRegister(db, time.Now()) }

func takeCheckIns(register *probe.Register, routes app.Routes, conditions *incident.Conditions) {
	register.Mount(routes)
	conditions.Watch(register.Condition())
}

// newProbes holds a place for every service: which are in this process is known only once all are wired.
func newProbes(peers peer.Directory, register *probe.Register, reporter incident.Reporter) []probe.Service {
	var services []probe.Service
	for _, name := range []string{peer.Gateway, peer.Reservaciones, peer.Catalogos} {
		services = append(services, probe.Service{Name: name, Peer: peers[name], Register: register, Incidents: reporter})
	}
	return services
}

func record(store *incidents.Store, routes app.Routes, tasks *app.Tasks, log *zap.Logger) {
	incidents.Mount(routes, store, log)
	tasks.Every(time.Hour, "retention", store.Purge)
}

func announce(announcer *alert.Announcer, all queues, tasks *app.Tasks) {
	tasks.OncePrepared(announcer.Run)
	for _, queue := range all {
		tasks.OncePrepared(queue.Run)
	}
}

func watch(config Config, services []probe.Service, ready *app.Readiness, announcer *alert.Announcer, tasks *app.Tasks) {
	for _, service := range services {
		tasks.Go(func(ctx context.Context) { service.Watch(ctx, probe.Usual) })
	}
	outage := &alert.Outage{Announcer: announcer, Remind: config.Remind.Duration()}
	tasks.Go(func(ctx context.Context) { probe.Usual.Watch(ctx, ready.Ready, outage) })
}

// beat does not wait for the database: a monitor without one still mails, so it is alive.
func beat(config Config, tasks *app.Tasks, log *zap.Logger) {
	if config.Heartbeat != "" {
		tasks.Go(func(ctx context.Context) { delivery.Beat(ctx, config.Heartbeat, time.Minute, log) })
	}
}

// consoleConfig holds the console's settings other than ADMIN_PASSWORD.
type consoleConfig struct {
	ReceptionPassword settings.Secret `env:"RECEPCION_PASSWORD"`
	CashierPassword   settings.Secret `env:"CAJA_PASSWORD"`
}

func (c consoleConfig) validate(problems *settings.Problems, adminPassword settings.Secret) {
	names, passwords := []string{"ADMIN_PASSWORD", "RECEPCION_PASSWORD", "CAJA_PASSWORD"}, []settings.Secret{adminPassword, c.ReceptionPassword, c.CashierPassword}
	for i, password := range passwords {
		if password != "" && utf8.RuneCountInString(string(password)) < shortestPassword {
			problems.Addf(names[i], "must have %d characters or more", shortestPassword)
		}
		if first := slices.Index(passwords, password); password != "" && first < i {
			problems.Addf(names[i], "must differ from %s: the password is what tells one login from another", names[first])
		}
	}
}

func newConsole(
	config Config, db *database.DB, store *incidents.Store, peers peer.Directory, services []probe.Service, all queues,
	ready *app.Readiness, now clock.Clock, log *zap.Logger,
) *console.Console {
	return &console.Console{
		Passwords: console.Passwords{Admin: config.Password, Cashier: config.Console.CashierPassword, Reception: config.Console.ReceptionPassword},
		DB:        db, Store: store, Peers: peers, Services: services, Ready: ready.Ready, Queues: all, Version: app.Version(), Clock: now, Log: log,
	}
}

func serveConsole(pages *console.Console, admin *http.ServeMux, ready *app.Readiness, tasks *app.Tasks) {
	ready.Prepare(pages.ShareKey)
	admin.Handle("/", pages.Handler())
	tasks.Every(2*time.Second, "console exits", pages.SaveExits)
	tasks.Every(time.Hour, "console retention", pages.Tidy)
}
