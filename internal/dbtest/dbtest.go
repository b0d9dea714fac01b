// Package dbtest gives tests real databases: SQLite, and a throwaway MariaDB or MySQL.
//
// The server is the one at ESPEJO_TEST_DSN, or one started from ESPEJO_TEST_SERVER (by default
// mariadbd) with ESPEJO_TEST_SQL_MODE (by default empty). A package that uses it calls Main.
package dbtest

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"
)

var (
	sharedOptions Options
	started       *Server
	shared        = sync.OnceValues(func() (server *Server, err error) {
		if dsn := os.Getenv("ESPEJO_TEST_DSN"); dsn != "" {
			config, err := mysql.ParseDSN(dsn)
			return &Server{config: config}, err
		}
		started, err = sharedOptions.StartServer()
		return started, err
	})
)

// Main runs a package's tests, and then removes the server that they shared.
func Main(m *testing.M) { Options{}.Main(m) }

// Main is the package's Main, for tests whose shared server has these options.
func (o Options) Main(m *testing.M) {
	sharedOptions = o
	m.Run()
	if started != nil {
		if err := started.Close(); err != nil {
			fmt.Fprintln(os.Stderr, err)
		}
	}
}

// Lacking skips a test for want of a program or a server. In CI it fails instead.
func Lacking(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("this test needs %s", what)
	}
	t.Skipf("this test needs %s", what)
}

// Slow leaves a test out of the quick suite, which is go test -short. Call it first.
func Slow(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("this test is slow: scripts/test --all runs it")
	}
}

// Each runs test on an empty SQLite database and on an empty MySQL one, in parallel.
func Each(t *testing.T, test func(t *testing.T, db *Database)) {
	t.Helper()
	for name, create := range map[string]func(testing.TB) *Database{"sqlite": SQLite, "mysql": MySQL} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, create(t))
		})
	}
}

// SQLite returns an empty SQLite database.
func SQLite(t testing.TB) *Database {
	t.Helper()
	return open(t, nil, map[string]string{"DB_CONNECTION": "sqlite", "DB_DATABASE": filepath.Join(t.TempDir(), "espejo.sqlite"), StateFolder: t.TempDir()})
}

// MySQL returns an empty database on the server that the package's tests share.
func MySQL(t testing.TB) *Database {
	t.Helper()
	if os.Getenv("ESPEJO_TEST_DSN") == "" {
		Options{}.requireProgram(t)
	}
	server, err := shared()
	require.NoError(t, err)
	return server.Database(t)
}

// OwnServer returns a server for this test alone, which it may kill and start again.
func OwnServer(t testing.TB) *Server {
	t.Helper()
	return Options{}.OwnServer(t)
}

// OwnServer returns a server with these options for this test alone.
func (o Options) OwnServer(t testing.TB) *Server {
	t.Helper()
	o.requireProgram(t)
	server, err := o.StartServer()
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Close()) })
	return server
}

func (o Options) requireProgram(t testing.TB) {
	t.Helper()
	if _, err := o.findProgram(); err != nil {
		Lacking(t, "mariadbd (Debian: mariadb-server)")
	}
}

// Database creates an empty database.
func (s *Server) Database(t testing.TB) *Database {
	t.Helper()
	name := "espejo_test_" + strings.ToLower(rand.Text()[:12])
	require.NoError(t, s.Exec("", "CREATE DATABASE "+name+" CHARSET utf8mb4"))
	if s.folder == "" { // not a throwaway server
		t.Cleanup(func() { require.NoError(t, s.Exec("", "DROP DATABASE "+name)) })
	}
	values := map[string]string{"DB_CONNECTION": "mysql", "DB_DATABASE": name, "DB_USERNAME": s.config.User, "DB_PASSWORD": s.config.Passwd}
	values[StateFolder] = t.TempDir()
	if s.config.Net == "unix" {
		values["DB_SOCKET"] = s.config.Addr
	} else {
		values["DB_HOST"], values["DB_PORT"], _ = net.SplitHostPort(s.config.Addr)
	}
	return open(t, s, values)
}
