package dbtest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Galera starts a MariaDB cluster of two nodes that both take writes and check grants, whatever ESPEJO_TEST_SERVER says.
// Make a database on one, and reach it on the other with Database.On.
func Galera(t testing.TB, flags ...string) (first, second *Server) {
	t.Helper()
	// Two nodes have no quorum apart, so a loaded machine must not split them.
	nodes := startGalera(t, 2, "gcache.size=16M;gmcast.peer_timeout=PT60S;evs.suspect_timeout=PT60S;evs.inactive_timeout=PT120S", flags)
	return nodes[0], nodes[1]
}

// GaleraOfThree starts a cluster that goes on without any one of its nodes.
func GaleraOfThree(t testing.TB, flags ...string) []*Server {
	t.Helper()
	return startGalera(t, 3, "gcache.size=128M", flags)
}

func startGalera(t testing.TB, size int, tuning string, flags []string) (nodes []*Server) {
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
	var addrs []string
	for range size {
		addrs = append(addrs, addr())
	}
	const founding = "--wsrep-cluster-address=gcomm://"
	joining := founding + strings.Join(addrs, ",")
	node := func(own, cluster string) Options {
		return Options{Program: MariaDB(), Accounts: true, Flags: append([]string{
			"--wsrep-on=ON", "--wsrep-provider=" + providers[0], "--binlog-format=ROW", "--innodb-autoinc-lock-mode=2",
			cluster, "--wsrep-node-address=" + own, "--wsrep-node-name=" + own, "--wsrep-sst-receive-address=" + addr(),
			"--wsrep-provider-options=gmcast.listen_addr=tcp://" + own + ";ist.recv_addr=" + addr() + ";" + tuning,
		}, flags...)}
	}
	first := node(addrs[0], founding).OwnServer(t)

	// The others start from a copy of the first, which is quicker than the cluster's own transfer.
	first.process.Stop(startTimeout)
	nodes = append(nodes, first)
	for _, own := range addrs[1:] {
		next, err := node(own, joining).newServer()
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, next.Close()) })
		require.NoError(t, os.CopyFS(next.path("data"), os.DirFS(first.path("data"))))
		require.NoError(t, os.Remove(next.path("data/galera.cache")))
		nodes = append(nodes, next)
	}
	for _, each := range nodes {
		if os.Geteuid() == 0 { // root's rsync daemon writes as nobody
			require.NoError(t, errors.Join(os.Chmod(each.folder, 0o711), os.Chmod(each.path("data"), 0o777)))
		}
		require.NoError(t, each.Start())
		require.NoError(t, each.AwaitSynced())
	}
	first.options.Flags[slices.Index(first.options.Flags, founding)] = joining
	return nodes
}

var recoveredPosition = regexp.MustCompile(`Recovered position: (\S+)`)

// Rejoin starts a node that was killed from where it had got to, as its unit would, and waits until it has caught up.
func (s *Server) Rejoin() error {
	said, err := s.command(s.options.Program, append(s.flags(), "--wsrep-recover")...).CombinedOutput()
	position := recoveredPosition.FindSubmatch(said)
	if position == nil {
		return errors.Join(err, fmt.Errorf("the node did not find its position:\n%s", said))
	}
	if err := s.Restart("--wsrep-start-position=" + string(position[1])); err != nil {
		return err
	}
	return s.AwaitSynced()
}

// AwaitSynced waits until a node is part of the cluster, and has applied all its commits.
func (s *Server) AwaitSynced() error {
	return s.process.Await(context.Background(), startTimeout, func() bool {
		return s.Exec("", "SET wsrep_sync_wait = 1; SELECT COUNT(*) FROM mysql.db") == nil
	})
}
