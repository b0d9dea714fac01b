// Package stage starts what the benchmark measures, on loopback and in a temporary folder:
// a durable MariaDB, the Laravel reconstruction and Espejo. It runs from the repository's root.
package stage

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/prometheus/procfs"

	"github.com/espejo-replica/espejo/internal/dbtest"
)

// A Stage opens portals, which share its MariaDB.
type Stage struct {
	dir      string
	secret   string // of the database's user, and of the signatures
	database *dbtest.Server
	portals  int // opened so far
}

// New builds the programs as they are released.
func New(ctx context.Context) (*Stage, error) {
	for program, debian := range map[string]string{"mariadbd": "mariadb-server", "php": "php-cli"} {
		if _, err := exec.LookPath(program); err != nil {
			return nil, fmt.Errorf("%s is missing: apt-get install %s", program, debian)
		}
	}
	dir, err := os.MkdirTemp("", "espejo-bench-")
	if err != nil {
		return nil, err
	}
	s := &Stage{dir: dir, secret: rand.Text() + rand.Text()}
	build := exec.CommandContext(ctx, "go", "build", "-trimpath", "-tags=nomsgpack", "-ldflags=-s -w", "-o", s.program("")+"/", "./deploy/cmd/espejo")
	for _, service := range services {
		build.Args = append(build.Args, "./"+service+"/cmd/"+service)
	}
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if _, err := Output(build); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close follows that of every portal.
func (s *Stage) Close() {
	s.closeDatabase()
	_ = os.RemoveAll(s.dir) // temporary in any case
}

func (s *Stage) program(name string) string { return filepath.Join(s.dir, "bin", name) }

// Describe names the machine and the versions, without which a figure means little.
func (s *Stage) Describe(ctx context.Context) (string, error) {
	fs, err := procfs.NewDefaultFS()
	if err != nil {
		return "", fmt.Errorf("the benchmark needs Linux: %w", err)
	}
	cpus, err := fs.CPUInfo()
	if err != nil {
		return "", err
	}
	mariadb, err := Output(exec.CommandContext(ctx, "mariadbd", "--version")) // mariadbd  Ver 10.11.6-MariaDB-…
	if err != nil {
		return "", err
	}
	mariadb, _, _ = strings.Cut(strings.Fields(mariadb)[2], "-")
	php, err := Output(exec.CommandContext(ctx, "php", "-r", "echo PHP_VERSION;"))
	return fmt.Sprintf("%d cores of %s, %s, MariaDB %s, PHP %s", runtime.NumCPU(), cpus[0].ModelName, runtime.Version(), mariadb, php), err
}

// Output runs a command to its end. Its error holds what the command printed.
func Output(cmd *exec.Cmd) (string, error) {
	out, err := cmd.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		err = fmt.Errorf("%s: %w\n%s%s", cmd, err, out, exit.Stderr)
	}
	return string(out), err
}
