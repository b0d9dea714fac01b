package rig

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
)

// Version says which code a program is built from.
type Version int

// The versions: the working tree, and the commit that was released.
const (
	Today Version = iota
	Released
)

const releasedCommit = "60083b27732ab07e38df7de1af2f3188c4831274"

var errNoHistory = errors.New("a clone that has commit " + releasedCommit + " (git fetch --unshallow)")

func (v Version) String() string { return [...]string{Today: "today", Released: "released"}[v] }

func (v Version) binary(t testing.TB, program string) string {
	t.Helper()
	if v == Today {
		return Binary(t, program)
	}
	folder, err := buildReleased()
	if errors.Is(err, errNoHistory) {
		dbtest.Lacking(t, err.Error())
	}
	require.NoError(t, err)
	return filepath.Join(folder, program)
}

// buildReleased builds the five programs once for a clone, since a commit never changes. It uses today's flags,
// so the libraries come from Go's cache, and always the same path, so the rest does too if bin is deleted.
var buildReleased = sync.OnceValues(func() (string, error) {
	root, err := workspace()
	if err != nil {
		return "", err
	}
	folder := filepath.Join(root, "bin", "test", releasedCommit)
	finished, source := filepath.Join(folder, "finished"), filepath.Join(folder, "source")
	return folder, alone(folder, func() error {
		if _, err := os.Stat(finished); err == nil {
			return nil
		}
		defer os.RemoveAll(source)
		if err := export(root, source); err != nil {
			return err
		}
		if err := compile(source, folder, append([]string{mainTogether}, mainsApart...)...); err != nil {
			return err
		}
		return os.WriteFile(finished, nil, 0o600)
	})
})

func export(root, source string) error {
	if err := os.MkdirAll(source, 0o750); err != nil {
		return err
	}
	archive := filepath.Join(source, "source.tar")
	if err := runIn(root, "git", "archive", "--output", archive, releasedCommit); err != nil {
		return fmt.Errorf("%w: %w", errNoHistory, err)
	}
	return runIn(source, "tar", "-xf", archive)
}
