package stage

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	_ "modernc.org/sqlite" // registers "sqlite"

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
	servers []*server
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

func (p *Portal) serve(ctx context.Context, env []string, ready func() bool, program string, args ...string) error {
	s, err := start(ctx, p.log(), env, ready, program, args...)
	if err == nil {
		p.servers, p.undo = append(p.servers, s), append(p.undo, s.stop)
	}
	return err
}

// Blame adds to a workload's error whose it was, and what that portal logged last.
func (p *Portal) Blame(workload string, err error) error {
	return fmt.Errorf("%s, %s: %w%s", workload, p.kind, err, tail(p.log()))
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
