// Package packaging checks what leaves the repository, each with the tool that will read it:
// the deployment files and the tagged modules. The .deb files need root: see scripts/check-packages.
package packaging

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func need(t *testing.T, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		dbtest.Lacking(t, program)
	}
}

// A shell runs programs in a folder, with more environment than the test's.
type shell struct {
	dir string
	env []string
}

func (s shell) try(t *testing.T, program string, args ...string) (stdout, stderr string, err error) {
	t.Helper()
	var out, complaints strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = s.dir, append(os.Environ(), s.env...), &out, &complaints
	err = cmd.Run()
	return strings.TrimSpace(out.String()), complaints.String(), err
}

func (s shell) run(t *testing.T, program string, args ...string) string {
	t.Helper()
	stdout, stderr, err := s.try(t, program, args...)
	require.NoError(t, err, "%s %v\n%s\n%s", program, args, stdout, stderr)
	return stdout
}

// read takes a path from the repository's root.
func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(rig.Root(t), path))
	require.NoError(t, err)
	return string(text)
}

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}
