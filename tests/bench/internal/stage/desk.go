package stage

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/bench/internal/load"
)

// A Desk is the manual's example front desk, on its portal's MariaDB. It closes with its portal.
type Desk struct {
	load.Desk
	portal *Portal
	link   string
	agent  *dbtest.Child
}

// OpenDesk makes the desk's tables and its link.
func (p *Portal) OpenDesk() (*Desk, error) {
	server, name := p.stage.database, fmt.Sprint("portal", p.stage.portals, "_desk")
	tables, err := os.ReadFile("docs/examples/desk.sql")
	if err != nil {
		return nil, err
	}
	link, err := os.ReadFile("docs/examples/desk-link.sql")
	if err != nil {
		return nil, err
	}
	// DELIMITER is the command-line client's, and the server needs none.
	forServer := strings.NewReplacer("DELIMITER //", "", "DELIMITER ;\n", "DO 0", "END//", "END;", "recepcion.", name+".")
	err = server.Exec("", fmt.Sprintf("CREATE DATABASE %s; CREATE DATABASE %[1]s_link; USE %[1]s; %s USE %[1]s_link; %[3]s", name, tables, forServer.Replace(string(link))))
	if err != nil {
		return nil, err
	}
	dsn := fmt.Sprintf("bench:%s@tcp(%s)/%s", p.Secret, server.Addr(), name)
	db, err := sql.Open("mysql", dsn)
	if err != nil {
		return nil, err
	}
	p.undo = append(p.undo, func() { db.Close() })
	return &Desk{Desk: load.Desk{DB: db}, portal: p, link: dsn + "_link"}, nil
}

// StartAgent runs `espejo agent`.
func (d *Desk) StartAgent(ctx context.Context) error {
	p := d.portal
	err := p.serve(ctx, []string{"ESPEJO_URL=http://" + p.Addr, "REPLICACION_SECRETO=" + p.Secret, "PRIVADO_DSN=" + d.link},
		func() bool { return true }, p.stage.program("espejo"), "agent")
	if err == nil {
		d.agent, p.servers = p.servers[len(p.servers)-1], p.servers[:len(p.servers)-1]
	}
	return err
}

// AwaitLoad waits until the portal has had that many reservations.
func (d *Desk) AwaitLoad(ctx context.Context, count int) error {
	// The highest id costs nothing to read, and the count confirms it.
	return d.agent.Await(ctx, time.Hour, func() (loaded bool) {
		return d.portal.DB.QueryRow(`SELECT IF(MAX(idReservacion) >= ?, (SELECT COUNT(*) FROM rsv_reservacion) >= ?, 0) FROM rsv_reservacion`,
			count, count).Scan(&loaded) == nil && loaded
	})
}

// Load is the agent's while nothing changes, with the seconds that it says a change takes to be seen.
func (d *Desk) Load(ctx context.Context, length time.Duration) (l Load, lag float64, err error) {
	// The first lags that it reports are still of passes that sent something.
	var reports []float64
	deadline := time.Now().Add(length)
	err = d.agent.Await(ctx, time.Hour, func() bool {
		if d.portal.DB.QueryRow("SELECT JSON_VALUE(estado, '$.demora') FROM espejo_enlace WHERE JSON_VALUE(estado, '$.cargadas') IS NULL").Scan(&lag) != nil {
			return false
		}
		reports = slices.Compact(append(reports, lag))
		return len(reports) > 2 || time.Now().After(deadline)
	})
	if err != nil {
		return l, 0, err
	}
	l, err = d.portal.stage.load(ctx, time.Duration(math.Ceil(length.Seconds()/lag)*lag*float64(time.Second)), d.agent) // whole passes
	return l, lag, err
}
