package dbtest

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
)

const startTimeout = 3 * time.Minute

// Options say how a throwaway server differs from the one that tests share.
type Options struct {
	// Program is the server. If empty, it is the one that ESPEJO_TEST_SERVER names, or else mariadbd.
	Program string
	// Flags come last on the server's command line, so they override the others.
	Flags []string
	// Accounts makes MariaDB check grants, as MySQL always does, at the cost of a second. See Database.As.
	Accounts bool
	// Durable keeps the server's own defaults, in place of those that make tests quick.
	Durable bool
}

// Server is a throwaway MariaDB or MySQL on loopback, whose root has no password.
type Server struct {
	options Options
	config  *mysql.Config
	folder  string // empty for the server at ESPEJO_TEST_DSN
	process *Child
}

func (o Options) findProgram() (string, error) {
	return exec.LookPath(cmp.Or(o.Program, os.Getenv("ESPEJO_TEST_SERVER"), MariaDB()))
}

// MariaDB is the Program of a test that no other server can run.
func MariaDB() string {
	program, _ := exec.LookPath("mariadbd")
	return cmp.Or(program, "/usr/sbin/mariadbd") // not on an ordinary user's PATH
}

// StartServer starts a server with no Options.
func StartServer() (*Server, error) { return Options{}.StartServer() }

// StartServer starts a server on a new folder, with ESPEJO_TEST_SQL_MODE as its sql_mode.
func (o Options) StartServer() (*Server, error) {
	s, err := o.newServer()
	if err != nil {
		return nil, err
	}
	if err = s.initialize(); err == nil {
		err = s.Start()
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// newServer gives a server its address and its empty folder.
func (o Options) newServer() (_ *Server, err error) {
	if o.Program, err = o.findProgram(); err != nil {
		return nil, err
	}
	addr, err := FreeAddr()
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "espejo-db-")
	if err != nil {
		return nil, err
	}
	s := &Server{options: o, config: mysql.NewConfig(), folder: folder}
	s.config.User, s.config.Net, s.config.Addr, s.config.Logger = "root", "tcp", addr, &mysql.NopLogger{}
	return s, nil
}

func (s *Server) isMariaDB() bool { return strings.Contains(filepath.Base(s.options.Program), "maria") }

func (s *Server) path(name string) string { return filepath.Join(s.folder, name) }

// command runs program with the flags that both making the data and serving it need.
func (s *Server) command(program string, flags ...string) *exec.Cmd {
	common := []string{"--no-defaults", "--datadir=" + s.path("data"), "--tmpdir=" + s.folder}
	if os.Geteuid() == 0 {
		common = append(common, "--user=root")
	}
	if s.isMariaDB() && !s.options.Durable {
		common = append(common, "--debug-no-sync", "--innodb-log-file-size=32M")
	}
	return exec.Command(program, append(common, flags...)...)
}

func (s *Server) initialize() error {
	if template := os.Getenv("ESPEJO_TEST_MYSQL_DATA"); template != "" && !s.isMariaDB() { // MySQL takes long to make its own
		return os.CopyFS(s.path("data"), os.DirFS(template))
	}
	if err := os.Mkdir(s.path("data"), 0o700); err != nil {
		return err
	}
	var command *exec.Cmd
	switch {
	case !s.isMariaDB():
		command = s.command(s.options.Program, "--initialize-insecure")
	case s.options.Accounts:
		command = s.command("mariadb-install-db", "--auth-root-authentication-method=normal", "--skip-test-db", "--skip-name-resolve")
	default: // a server that is killed before its first clean shutdown cannot start again
		command = s.command(s.options.Program, "--bootstrap")
	}
	EndWithParent(command)
	if out, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", command, err, out)
	}
	return nil
}

func (s *Server) flags() []string {
	_, port, _ := net.SplitHostPort(s.config.Addr)
	flags := []string{"--bind-address=127.0.0.1", "--port=" + port, "--socket=" + s.path("socket"), "--sql-mode=" + os.Getenv("ESPEJO_TEST_SQL_MODE")}
	if !s.options.Durable {
		flags = append(flags, "--max-connections=1000", "--default-time-zone=-06:00",
			// A commit survives the server's death, though not the machine's.
			"--innodb-flush-log-at-trx-commit=2", "--innodb-file-per-table=0", "--innodb-doublewrite=0")
	}
	switch {
	case !s.isMariaDB():
		flags = append(flags, "--mysqlx=0", "--skip-log-bin")
	case s.options.Accounts:
		flags = append(flags, "--skip-name-resolve")
	default:
		flags = append(flags, "--skip-grant-tables")
	}
	return slices.Concat(flags, s.options.Flags)
}

// Start brings the server up, on the same data and port after a Kill, and waits until it answers.
func (s *Server) Start() (err error) {
	if s.process, err = Launch(s.command(s.options.Program, s.flags()...), s.path("log")); err != nil {
		return err
	}
	return s.process.Await(context.Background(), startTimeout, func() bool { return s.Exec("", "DO 1") == nil })
}

// Restart kills the server, and starts it with more flags.
func (s *Server) Restart(flags ...string) error {
	s.Kill()
	s.options.Flags = slices.Concat(s.options.Flags, flags)
	return s.Start()
}

// HasAccounts tells whether this is a throwaway server that checks grants.
func (s *Server) HasAccounts() bool { return s.folder != "" && (s.options.Accounts || !s.isMariaDB()) }

// Addr is the host and port where the server listens.
func (s *Server) Addr() string { return s.config.Addr }

// PID is the server's process id.
func (s *Server) PID() int { return s.process.PID() }

// Kill ends the server as a crash would.
func (s *Server) Kill() { s.process.Kill() }

// Close kills the server and removes its data.
func (s *Server) Close() error {
	s.Kill()
	return os.RemoveAll(s.folder)
}

// Exec runs a script of several statements as the administrator. The database may be empty.
func (s *Server) Exec(database, script string) error {
	config := s.config.Clone()
	config.DBName, config.MultiStatements = database, true
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return err
	}
	pool := sql.OpenDB(connector)
	defer pool.Close()
	_, err = pool.Exec(script)
	return err
}
