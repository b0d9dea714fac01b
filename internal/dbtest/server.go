package dbtest

import (
	"database/sql"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
)

const (
	startTimeout = 3 * time.Minute
	mariaDBLog   = "--innodb-log-file-size=32M"
)

// Server is a throwaway MariaDB or MySQL on loopback.
type Server struct {
	config  *mysql.Config
	program string
	folder  string
	process *exec.Cmd
	exited  chan struct{}
}

// serverProgram finds the program that ESPEJO_TEST_SERVER names, or else mariadbd.
func serverProgram() (string, error) {
	if program := os.Getenv("ESPEJO_TEST_SERVER"); program != "" {
		return exec.LookPath(program)
	}
	if program, err := exec.LookPath("mariadbd"); err == nil {
		return program, nil
	}
	return exec.LookPath("/usr/sbin/mariadbd") // not on an ordinary user's PATH
}

// StartServer starts a server on a new folder, with ESPEJO_TEST_SQL_MODE as its sql_mode.
func StartServer() (*Server, error) {
	program, err := serverProgram()
	if err != nil {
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
	s := &Server{config: mysql.NewConfig(), program: program, folder: folder}
	s.config.User, s.config.Net, s.config.Addr, s.config.Logger = "root", "tcp", addr, &mysql.NopLogger{}
	if err := errors.Join(s.initialize(), s.Start()); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Server) isMariaDB() bool { return strings.Contains(filepath.Base(s.program), "maria") }

func (s *Server) command(options ...string) *exec.Cmd {
	common := []string{
		"--no-defaults", "--datadir=" + filepath.Join(s.folder, "data"), "--tmpdir=" + s.folder,
		"--log-error=" + filepath.Join(s.folder, "log.err"),
	}
	if os.Geteuid() == 0 {
		common = append(common, "--user=root")
	}
	command := exec.Command(s.program, append(common, options...)...)
	EndWithParent(command)
	return command
}

func (s *Server) initialize() error {
	if s.isMariaDB() {
		// A server that is killed before its first clean shutdown cannot start again.
		return errors.Join(os.Mkdir(filepath.Join(s.folder, "data"), 0o700), s.command("--bootstrap", "--debug-no-sync", mariaDBLog).Run())
	}
	return s.command("--initialize-insecure").Run()
}

// Start brings the server up, on the same data and port after a Kill, and waits until it answers.
func (s *Server) Start() error {
	_, port, _ := net.SplitHostPort(s.config.Addr)
	options := []string{
		"--bind-address=127.0.0.1", "--port=" + port, "--socket=" + filepath.Join(s.folder, "socket"),
		"--sql-mode=" + os.Getenv("ESPEJO_TEST_SQL_MODE"), "--max-connections=1000", "--default-time-zone=-06:00",
		// A commit survives the server's death, though not the machine's.
		"--innodb-flush-log-at-trx-commit=2", "--innodb-file-per-table=0", "--innodb-doublewrite=0",
	}
	if s.isMariaDB() {
		options = append(options, "--skip-grant-tables", "--debug-no-sync", mariaDBLog)
	} else {
		options = append(options, "--mysqlx=0", "--skip-log-bin")
	}
	process, exited := s.command(options...), make(chan struct{})
	if err := process.Start(); err != nil {
		return err
	}
	s.process, s.exited = process, exited
	go func() {
		_ = process.Wait() // it always ends killed
		close(exited)
	}()
	for deadline := time.Now().Add(startTimeout); s.exec("", "DO 1") != nil; {
		select {
		case <-time.After(20 * time.Millisecond):
			if time.Now().Before(deadline) {
				continue
			}
		case <-exited:
		}
		log, _ := os.ReadFile(filepath.Join(s.folder, "log.err"))
		return fmt.Errorf("%s did not start:\n%s", s.program, log)
	}
	return nil
}

// Kill ends the server as a crash would.
func (s *Server) Kill() {
	if s.process != nil {
		_ = s.process.Process.Kill() // it may be dead already
		<-s.exited
	}
}

// Close kills the server and removes its data.
func (s *Server) Close() error {
	s.Kill()
	return os.RemoveAll(s.folder)
}

// exec runs a script of several statements.
func (s *Server) exec(database, script string) error {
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
