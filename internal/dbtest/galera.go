package dbtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// Galera starts a MariaDB cluster of two nodes that both take writes and check grants, whatever ESPEJO_TEST_SERVER says.
// Make a database on one, and reach it on the other with Database.On.
func Galera(t testing.TB, flags ...string) (first, second *Server) {
	t.Helper()
	providers, _ := filepath.Glob("/usr/lib*/galera*/libgalera_smm.so") // it fails only on a bad pattern
	if _, err := exec.LookPath("rsync"); err != nil || len(providers) == 0 {
		Lacking(t, "Galera and rsync (Debian: galera-4, rsync)")
	}
	addr := func() string {
		free, err := FreeAddr()
		require.NoError(t, err)
		return free
	}
	node := func(own, peer string) Options {
		return Options{Program: MariaDB(), Accounts: true, Flags: append([]string{
			"--wsrep-on=ON", "--wsrep-provider=" + providers[0], "--binlog-format=ROW", "--innodb-autoinc-lock-mode=2",
			"--wsrep-cluster-address=gcomm://" + peer, "--wsrep-node-address=" + own, "--wsrep-node-name=" + own, "--wsrep-sst-receive-address=" + addr(),
			"--wsrep-provider-options=gmcast.listen_addr=tcp://" + own + ";ist.recv_addr=" + addr() + ";gcache.size=16M" +
				";gmcast.peer_timeout=PT60S;evs.suspect_timeout=PT60S;evs.inactive_timeout=PT120S", // a loaded machine must not split it
		}, flags...)}
	}
	meeting := addr()
	first = node(meeting, "").OwnServer(t)

	// The second starts from a copy of the first, which is quicker than the cluster's own transfer.
	first.process.Stop(startTimeout)
	second, err := node(addr(), meeting).newServer()
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, second.Close()) })
	require.NoError(t, os.CopyFS(second.path("data"), os.DirFS(first.path("data"))))
	require.NoError(t, os.Remove(second.path("data/galera.cache")))
	if os.Geteuid() == 0 { // root's rsync daemon writes as nobody
		require.NoError(t, os.Chmod(second.folder, 0o711))
		require.NoError(t, os.Chmod(second.path("data"), 0o777))
	}
	require.NoError(t, first.Start())
	require.NoError(t, second.Start())
	return first, second
}
