package rig

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// The five programs.
const (
	Espejo        = "espejo"
	Gateway       = "gateway"
	Reservaciones = "reservaciones"
	Catalogos     = "catalogos"
	Monitor       = "monitor"
)

var workspace = sync.OnceValues(func() (string, error) {
	out, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/espejo-replica/espejo/tests").Output()
	return filepath.Dir(string(bytes.TrimSpace(out))), err
})

// Linking is slow, so the services' own programs are built only for a test that runs them apart.
var (
	buildTogether = sync.OnceValues(func() (string, error) { return build(mainTogether) })
	buildApart    = sync.OnceValues(func() (string, error) { return build(mainsApart...) })

	mainTogether = "./deploy/cmd/espejo"
	mainsApart   = []string{"./gateway/cmd/gateway", "./reservaciones/cmd/reservaciones", "./catalogos/cmd/catalogos", "./monitor/cmd/monitor"}
)

// Root is the repository's folder.
func Root(t testing.TB) string {
	t.Helper()
	root, err := workspace()
	require.NoError(t, err)
	return root
}

// Binary returns the path of one of the five programs: from ESPEJO_TEST_BIN, or else freshly built.
func Binary(t testing.TB, program string) string {
	t.Helper()
	if prebuilt := os.Getenv("ESPEJO_TEST_BIN"); prebuilt != "" {
		path, err := filepath.Abs(filepath.Join(prebuilt, program))
		require.NoError(t, err)
		return path
	}
	built := buildApart
	if program == Espejo {
		built = buildTogether
	}
	folder, err := built()
	require.NoError(t, err)
	return filepath.Join(folder, program)
}

// build keeps its output from one run to the next, so that go build skips what is up to date.
func build(packages ...string) (folder string, err error) {
	root, err := workspace()
	if err != nil {
		return "", err
	}
	folder = filepath.Join(root, "bin", "test")
	return folder, alone(folder, func() error { return compile(root, folder, packages...) })
}

// alone makes folder, and runs work while no other package's tests are building there.
func alone(folder string, work func() error) error {
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return err
	}
	lock, err := os.Open(folder)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	return work()
}

func compile(source, folder string, packages ...string) error {
	return runIn(source, "go", append([]string{"build", "-buildvcs=false", "-ldflags=-s -w", "-o", folder}, packages...)...)
}

func runIn(folder, program string, args ...string) error {
	command := exec.Command(program, args...)
	command.Dir = folder
	if out, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s %s: %w\n%s", program, args[0], err, out)
	}
	return nil
}
