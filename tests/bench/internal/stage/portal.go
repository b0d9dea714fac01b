package stage

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	_ "modernc.org/sqlite" // registers "sqlite"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/bench/internal/load"
)

// A Kind says what serves a portal.
type Kind string

const (
	Laravel Kind = "Laravel"
	Floor   Kind = "floor" // nothing: the workload's SQL goes straight to the database
	Espejo  Kind = "Espejo"
	Apart   Kind = "Espejo in four processes"
	SQLite  Kind = "Espejo on SQLite"
)

// A Portal is a new database with the portal's tables, and the servers before it.
type Portal struct {
	load.Target
	stage   *Stage
	kind    Kind
	dir     string
	env     []string
	servers []*dbtest.Child
	undo    []func()
}

// Open returns a portal that is ready for requests.
func (s *Stage) Open(ctx context.Context, kind Kind) (*Portal, error) {
	dir, err := os.MkdirTemp(s.dir, "portal-")
	if err != nil {
		return nil, err
	}
	p := &Portal{Target: load.Target{Secret: s.secret}, stage: s, kind: kind, dir: dir, env: []string{
		"REPLICACION_SECRETO=" + s.secret, "REPLICACION_IPS=127.0.0.1", "SINCRONIZACION_RATE_LIMIT=0", "API_RATE_LIMIT=0",
		"REPLICACION_INVERSA_HABILITADA=true", "REPLICACION_CATALOGOS_HABILITADA=true", "API_HABILITADA=true",
	}}
	steps := map[Kind][]func(context.Context) error{
		Laravel: {p.useMariaDB, p.startLaravel},
		Floor:   {p.useMariaDB},
		Espejo:  {p.useMariaDB, p.createKey, p.startTogether},
		Apart:   {p.useMariaDB, p.createKey, p.startApart},
		SQLite:  {p.useSQLite, p.createKey, p.startTogether},
	}
	for _, step := range steps[kind] {
		if err := step(ctx); err != nil {
			p.Close()
			return nil, err
		}
	}
	p.DB.SetMaxIdleConns(load.Connections)
	return p, nil
}

func (p *Portal) useSQLite(context.Context) (err error) {
	file := filepath.Join(p.dir, "portal.db")
	p.env = append(p.env, "DB_CONNECTION=sqlite", "DB_DATABASE="+file)
	p.SQLite = true
	p.DB, err = sql.Open("sqlite", file+"?_pragma=busy_timeout(5000)&_txlock=immediate")
	return err
}

func (p *Portal) log() string { return filepath.Join(p.dir, "log") }

// serve runs a server with nothing but env, and waits until it is ready.
func (p *Portal) serve(ctx context.Context, env []string, ready func() bool, program string, args ...string) error {
	command := exec.Command(program, args...)
	command.Dir, command.Env = p.dir, append([]string{}, env...)
	server, err := dbtest.Launch(command, p.log())
	if err != nil {
		return err
	}
	p.servers, p.undo = append(p.servers, server), append(p.undo, func() { server.Stop(20 * time.Second) })
	return server.Await(ctx, time.Minute, ready)
}

// Blame adds to a workload's error whose it was, and what that portal logged last.
func (p *Portal) Blame(workload string, err error) error {
	return fmt.Errorf("%s, %s: %w%s", workload, p.kind, err, dbtest.LogTail(p.log()))
}

// Close stops the servers and drops the data.
func (p *Portal) Close() {
	if p.DB != nil {
		p.DB.Close()
	}
	for _, undo := range slices.Backward(p.undo) {
		undo()
	}
	_ = os.RemoveAll(p.dir) // the stage's folder goes at the end in any case
}
