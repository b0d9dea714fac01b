package demo

import (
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
	assert.Contains(t, out.String(), "All 9 steps passed")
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
