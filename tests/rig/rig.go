// Package rig runs Espejo's real programs for tests.
//
//	rig.Each(t, func(t *testing.T, layout rig.Layout) {
//		d := rig.Start(t, layout, dbtest.MySQL(t).WithPortal(t))
//		d.Post(t, rig.Aplicar, rig.Catalogue(t)).Require(t, 200)
//		d.Process(rig.Catalogos).Kill()
//	})
//
// A package that uses it calls Main.
package rig

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
)

// The secrets of every deployment, unless its settings say otherwise.
const (
	Secret         = "rig-secret-between-desk-and-gateway"
	InternalSecret = "rig-secret-between-the-four-services"
)

// Defaults turn every switch on, and admit callers from loopback.
func Defaults() Settings {
	return Settings{
		"REPLICACION_SECRETO": Secret, "REPLICACION_IPS": "127.0.0.1",
		"REPLICACION_INVERSA_HABILITADA": "true", "REPLICACION_CATALOGOS_HABILITADA": "true",
		"API_HABILITADA": "true", "API_PAQUETE_PRECIO": "noche", "REPLICACION_MONITOREO_ESPERA": "1",
	}
}

// Main runs a package's tests on a shared server that checks grants, so that its deployments run under the manual's.
func Main(m *testing.M) { dbtest.Options{Accounts: true}.Main(m) }

// Layout says whether the services share a process.
type Layout string

// The layouts: one process, or one for each service.
const (
	Together Layout = "together"
	Apart    Layout = "apart"
)

// Each runs test in both layouts, in parallel.
func Each(t *testing.T, test func(t *testing.T, layout Layout)) {
	t.Helper()
	for _, layout := range []Layout{Together, Apart} {
		t.Run(string(layout), func(t *testing.T) {
			t.Parallel()
			test(t, layout)
		})
	}
}

// Deployment is one Espejo. Its embedded Client calls its gateway.
type Deployment struct {
	Client
	DB *dbtest.Database
	// Settings are those that commands get. Each process has a copy of its own.
	Settings Settings

	processes []*Process // in starting order, so the gateway is last
}

// Start is New, and then Deployment.Start.
func Start(t testing.TB, layout Layout, db *dbtest.Database, settings ...Settings) *Deployment {
	t.Helper()
	d := New(t, layout, db, settings...)
	d.Start(t)
	return d
}

// New prepares a deployment with Defaults and then settings, and starts nothing.
// ADMIN_ADDR is off: to turn it on, give one process a FreeAddr.
func New(t testing.TB, layout Layout, db *dbtest.Database, settings ...Settings) *Deployment {
	t.Helper()
	d := &Deployment{DB: db}
	programs, wiring := []string{Espejo}, Settings{}
	if layout == Apart {
		programs, wiring["GATEWAY_SECRETO_INTERNO"] = []string{Monitor, Catalogos, Reservaciones, Gateway}, InternalSecret
	}
	urlSettings := map[string]string{
		Espejo: "ESPEJO_URL", Gateway: "ESPEJO_URL",
		Reservaciones: "RESERVACIONES_URL", Catalogos: "CATALOGOS_URL", Monitor: "MONITOR_URL",
	}
	for _, program := range programs {
		process := NewProcess(t, program, nil)
		d.processes, wiring[urlSettings[program]] = append(d.processes, process), process.URL()
	}
	d.Settings = Defaults().With(underTheManualsGrant(t, db), wiring).With(settings...)
	for _, process := range d.processes {
		process.Settings = process.Settings.With(d.Settings)
	}
	d.Client = Client{URL: d.Process(Gateway).URL(), Secret: Secret}
	return d
}

// underTheManualsGrant gives db's settings, with an account that has only the manual's privileges in place of
// the administrator's. An account that the test chose stays, and so does a server that checks no grants.
func underTheManualsGrant(t testing.TB, db *dbtest.Database) Settings {
	t.Helper()
	if db.SQLite() || !db.Server().HasAccounts() || db.Config.Username != "root" {
		return db.Settings
	}
	return db.As(t, dbtest.ManualGrant).Settings
}

// Start launches the processes that are not running, and waits until all are ready.
func (d *Deployment) Start(t testing.TB) {
	t.Helper()
	for _, process := range d.processes {
		if !process.Running() {
			process.Launch(t)
		}
	}
	for _, process := range d.processes {
		process.AwaitOK(t, "/readyz")
	}
}

// Stop terminates every process, the gateway first, and requires each to exit 0.
func (d *Deployment) Stop(t testing.TB) {
	t.Helper()
	for _, process := range slices.Backward(d.processes) {
		if process.Running() {
			require.Zero(t, process.Terminate(t), "exit code of %s after SIGTERM", process.Program)
		}
	}
}

// Restart stops everything, and starts it with some settings changed.
func (d *Deployment) Restart(t testing.TB, changes Settings) {
	t.Helper()
	d.Stop(t)
	d.Settings = d.Settings.With(changes)
	for _, process := range d.processes {
		process.Settings = process.Settings.With(changes)
	}
	d.Start(t)
}

// Process returns the process that runs a service: together, the only one.
func (d *Deployment) Process(service string) *Process {
	return d.processes[max(0, slices.IndexFunc(d.processes, func(p *Process) bool { return p.Program == service }))]
}

// Run runs an espejo command with the deployment's settings.
func (d *Deployment) Run(t testing.TB, args ...string) Result {
	t.Helper()
	return d.Command().Run(t, args...)
}

// Command is what Run runs.
func (d *Deployment) Command() Command { return Command{Settings: d.Settings} }

// Key creates a secret API key with every scope, or else as the flags of `espejo keys create` say.
func (d *Deployment) Key(t testing.TB, integration string, flags ...string) Key {
	t.Helper()
	return d.Command().createKey(t, integration, flags...)
}

// Key is an API key.
type Key struct {
	ID  string `json:"id"`
	Key string `json:"key"`
}

// CreateKey is Deployment.Key for processes that were put together by hand.
func CreateKey(t testing.TB, settings Settings, integration string, flags ...string) Key {
	t.Helper()
	return Command{Settings: settings}.createKey(t, integration, flags...)
}

func (c Command) createKey(t testing.TB, integration string, flags ...string) (key Key) {
	t.Helper()
	if len(flags) == 0 {
		flags = []string{"--scopes", "catalogo,reservaciones,pagos,tx"}
	}
	args := append([]string{"keys", "create", "--json", "--integration", integration}, flags...)
	require.NoError(t, json.Unmarshal([]byte(c.Run(t, args...).OK(t)), &key))
	return key
}

// Incident is a line of `espejo incidents list --json`.
type Incident struct {
	ID      int64  `json:"id"`
	Code    string `json:"codigo"`
	Cause   string `json:"causa"`
	Subject string `json:"sujeto"`
	Times   int    `json:"veces"`
	State   string `json:"estado"`
}

// Incidents lists every incident, the resolved ones too.
func (d *Deployment) Incidents(t testing.TB) []Incident {
	t.Helper()
	return d.Command().incidents(t)
}

// ListIncidents is Deployment.Incidents for processes that were put together by hand.
func ListIncidents(t testing.TB, settings Settings) []Incident {
	t.Helper()
	return Command{Settings: settings}.incidents(t)
}

func (c Command) incidents(t testing.TB) (incidents []Incident) {
	t.Helper()
	listed := c.Run(t, "incidents", "list", "--all", "--json")
	require.NoError(t, json.Unmarshal([]byte(listed.Stdout), &incidents), listed.Stderr)
	return incidents
}

// AwaitIncident waits for an incident with that code and, unless it is empty, that subject.
func (d *Deployment) AwaitIncident(t testing.TB, code, subject string) (found Incident) {
	t.Helper()
	Await(t, "incident "+code+" "+subject, func() bool {
		return slices.ContainsFunc(d.Incidents(t), func(incident Incident) bool {
			found = incident
			return incident.Code == code && (subject == "" || incident.Subject == subject)
		})
	})
	return found
}
