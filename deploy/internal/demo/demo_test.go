package demo

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheStoryPassesShowsItsMailAndLeavesNothing(t *testing.T) {
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out, chapters, false), out.String())
	assert.Contains(t, out.String(), "All 8 steps passed")
	assert.Regexp(t, `\| Subject: .*R4`, out.String())
	assert.Contains(t, out.String(), "arrives by itself")
	left, err := os.ReadDir(scratch)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestAStepWhoseResultIsWrongFailsTheDemo(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	// With no price edited, the repair has no row to write.
	unedited := []step{chapters[0], chapters[1], chapters[7]}
	err := run(t.Context(), new(strings.Builder), unedited, false)
	require.ErrorContains(t, err, "step 3 failed: this is not as it should be: 0 row written")
}

// consoleWatcher ends the demo once it has told where the console is.
type consoleWatcher struct {
	said string
	end  context.CancelFunc
}

func (w *consoleWatcher) Write(text []byte) (int, error) {
	if w.said += string(text); strings.Contains(w.said, "Ctrl-C") {
		w.end()
	}
	return len(text), nil
}

func TestKeepServesUntilItIsEnded(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	out := &consoleWatcher{end: cancel}
	require.NoError(t, run(ctx, out, chapters[:1], true))
	assert.Regexp(t, `The console is at http://127\.0\.0\.1:\d+ \(password \w+\)`, out.said)
}
