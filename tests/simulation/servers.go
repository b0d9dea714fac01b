package simulation

import (
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
)

// ampleConnections is an account's limit while no fault lowers it. MariaDB cannot set one if it started with none.
const ampleConnections = "900"

// servers are the database: a primary with a semi-synchronous replica, a Galera cluster, or the one server that ESPEJO_TEST_SERVER names.
type servers struct {
	all     []*dbtest.Server
	pair    *dbtest.Pair // nil unless there is a replica
	galera  bool
	primary atomic.Pointer[dbtest.Server]
	// underFault is held while a server may be dead, or its settings changed.
	underFault sync.Mutex
}

func startServers(t *testing.T, galera bool) *servers {
	t.Helper()
	s, limited := &servers{galera: galera}, "--max-user-connections="+ampleConnections
	switch {
	case galera:
		s.all = dbtest.GaleraOfThree(t, limited)
	case os.Getenv("ESPEJO_TEST_SERVER") != "":
		s.all = []*dbtest.Server{dbtest.Options{Accounts: true, Flags: []string{limited}}.OwnServer(t)}
	default:
		s.pair = dbtest.SemiSynchronous(t, limited)
		s.all = []*dbtest.Server{s.pair.Primary, s.pair.Replica}
	}
	s.primary.Store(s.all[0])
	return s
}

// of gives the address that a copy of Espejo uses: its own node, or whichever server is the primary.
func (s *servers) of(copyNumber int) func() string {
	if s.galera {
		return s.all[copyNumber].Addr
	}
	return func() string { return s.primary.Load().Addr() }
}

// set changes a global variable on the servers that take writes.
func (s *servers) set(t *testing.T, assignment string) {
	t.Helper()
	for _, server := range s.all {
		if s.galera || server == s.primary.Load() {
			require.NoError(t, server.Exec("", "SET GLOBAL "+assignment))
		}
	}
}

// grant runs a GRANT or a REVOKE. A pair's binary log is kept free of it, since a crashed primary could not take it back.
func (s *servers) grant(t *testing.T, words ...string) {
	t.Helper()
	s.underFault.Lock()
	defer s.underFault.Unlock()
	statement := strings.Join(words, " ")
	if s.pair == nil {
		require.NoError(t, s.all[0].Exec("", statement))
		statement = "DO 1"
	}
	for _, server := range s.all {
		if s.galera {
			require.NoError(t, server.AwaitSynced())
		} else {
			require.NoError(t, server.Exec("", "SET sql_log_bin = 0; "+statement))
		}
	}
}

// catchUp waits until every server has all the commits so far.
func (s *servers) catchUp(t *testing.T) {
	t.Helper()
	if s.pair != nil {
		require.NoError(t, s.pair.CatchUp())
	}
	if s.galera {
		for _, server := range s.all {
			require.NoError(t, server.AwaitSynced())
		}
	}
}

// restore starts the server that was killed.
func (s *servers) restore(t *testing.T) {
	t.Helper()
	if s.pair == nil {
		require.NoError(t, s.all[0].Start())
	} else {
		require.NoError(t, s.pair.Restore())
	}
}
