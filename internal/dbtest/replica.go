package dbtest

import (
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Replicated starts a primary that checks grants, and a read-only replica that follows it.
func Replicated(t testing.TB) (primary, replica *Server) {
	t.Helper()
	primary = Options{Accounts: true, Flags: []string{"--server-id=1", "--log-bin=binlog", "--binlog-format=ROW"}}.OwnServer(t)
	replica = Options{Accounts: true, Flags: []string{"--server-id=2", "--read-only"}}.OwnServer(t)
	host, port, _ := net.SplitHostPort(primary.Addr())
	follow := "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '%s', SOURCE_PORT = %s, SOURCE_USER = 'root', GET_SOURCE_PUBLIC_KEY = 1; START REPLICA"
	if primary.isMariaDB() {
		follow = "CHANGE MASTER TO MASTER_HOST = '%s', MASTER_PORT = %s, MASTER_USER = 'root'; START REPLICA"
	}
	require.NoError(t, replica.Exec("", fmt.Sprintf(follow, host, port)))
	return primary, replica
}

// Promote makes the primary read-only, waits for its replica to have all that it stored, and lets the replica take writes.
func Promote(t testing.TB, primary, replica *Server) {
	t.Helper()
	require.NoError(t, primary.Exec("", "SET GLOBAL read_only = 1; CREATE DATABASE last_write"))
	require.Eventually(t, func() bool { return replica.Exec("last_write", "DO 1") == nil }, startTimeout, 20*time.Millisecond)
	require.NoError(t, replica.Exec("", "STOP REPLICA; SET GLOBAL read_only = 0"))
}
