package dbtest

import (
	"database/sql"
	"errors"
	"fmt"
	"net"
	"slices"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"
)

// Pair is two MariaDB servers that check grants and can trade places. The primary shows no commit until the replica has it.
type Pair struct{ Primary, Replica *Server }

// SemiSynchronous starts a Pair, whatever ESPEJO_TEST_SERVER says.
func SemiSynchronous(t testing.TB, flags ...string) *Pair {
	t.Helper()
	start := func(id string, role []string) *Server {
		return Options{Program: MariaDB(), Accounts: true, Flags: slices.Concat(flags, []string{
			"--server-id=" + id, "--log-bin=binlog", "--relay-log=relay", "--binlog-format=ROW", "--log-slave-updates", "--skip-slave-start",
			"--gtid-strict-mode", // only then does a former primary take back transactions of its own
			"--rpl-semi-sync-slave-enabled", "--rpl-semi-sync-master-wait-point=AFTER_SYNC", "--rpl-semi-sync-master-timeout=3600000",
		}, role)}.OwnServer(t)
	}
	p := &Pair{start("1", asPrimary), start("2", asReplica)}
	require.NoError(t, p.follow())
	return p
}

// A server's flags end with one of these. A replica's recovery drops what it had logged and not committed.
var (
	asPrimary = []string{"--init-rpl-role=MASTER", "--rpl-semi-sync-master-enabled=1", "--read-only=0"}
	asReplica = []string{"--init-rpl-role=SLAVE", "--rpl-semi-sync-master-enabled=0", "--read-only=1"}
)

// Promote swaps the two, once the primary is dead and the replica has applied all that it received.
// The new primary commits alone until Restore.
func (p *Pair) Promote() error {
	if err := p.Replica.Exec("", "STOP SLAVE IO_THREAD"); err != nil {
		return err
	}
	status, err := p.Replica.row("SHOW SLAVE STATUS")
	if err == nil {
		err = p.awaitReplica(status["Gtid_IO_Pos"])
	}
	if err != nil {
		return err
	}
	p.Primary, p.Replica = p.Replica, p.Primary
	return p.Primary.Exec("", "STOP SLAVE; RESET SLAVE ALL; SET GLOBAL read_only = 0")
}

// Restore starts whichever server is dead in its present role, and returns once a failover would again lose nothing.
func (p *Pair) Restore() error {
	for server, role := range map[*Server][]string{p.Primary: asPrimary, p.Replica: asReplica} {
		copy(server.options.Flags[len(server.options.Flags)-len(role):], role)
		if !server.process.Running() {
			if err := server.Start(); err != nil {
				return err
			}
		}
	}
	return p.follow()
}

func (p *Pair) follow() error {
	host, port, _ := net.SplitHostPort(p.Primary.Addr())
	err := errors.Join(p.Primary.Exec("", "SET GLOBAL rpl_semi_sync_master_enabled = 1"), p.Replica.Exec("", fmt.Sprintf(`STOP SLAVE;
		SET GLOBAL gtid_slave_pos = @@gtid_binlog_pos;
		CHANGE MASTER TO MASTER_HOST = '%s', MASTER_PORT = %s, MASTER_USER = 'root', MASTER_USE_GTID = slave_pos; START SLAVE`, host, port)))
	if err != nil {
		return err
	}
	return p.CatchUp()
}

// CatchUp waits until the replica has applied all that the primary has logged so far.
func (p *Pair) CatchUp() error {
	primary, err := p.Primary.row("SELECT @@gtid_binlog_pos AS logged, VARIABLE_VALUE AS waits" +
		" FROM information_schema.GLOBAL_STATUS WHERE VARIABLE_NAME = 'Rpl_semi_sync_master_status'")
	if err != nil {
		return err
	}
	if primary["waits"] != "ON" {
		return errors.New("the primary does not wait for its replica")
	}
	return p.awaitReplica(primary["logged"])
}

func (p *Pair) awaitReplica(position string) error {
	waited, err := p.Replica.row(fmt.Sprintf("SELECT MASTER_GTID_WAIT('%s', %.0f) AS outcome", position, startTimeout.Seconds()))
	if err == nil && waited["outcome"] != "0" {
		err = fmt.Errorf("the replica did not reach %s%s", position, LogTail(p.Replica.path("log")))
	}
	return err
}

// row gives the first row of a query, by column.
func (s *Server) row(query string) (map[string]string, error) {
	connector, err := mysql.NewConnector(s.config)
	if err != nil {
		return nil, err
	}
	pool := sql.OpenDB(connector)
	defer pool.Close()
	rows, err := pool.Query(query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil || !rows.Next() {
		return nil, errors.Join(sql.ErrNoRows, err, rows.Err())
	}
	cells, targets := make([]sql.NullString, len(names)), make([]any, len(names))
	for i := range cells {
		targets[i] = &cells[i]
	}
	err = rows.Scan(targets...)
	row := map[string]string{}
	for i, name := range names {
		row[name] = cells[i].String
	}
	return row, err
}
