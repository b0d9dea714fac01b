package app_test

import (
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/app"
)

func TestACrashDoesNotEndAsBadSettingsDo(t *testing.T) {
	if os.Getenv("ESPEJO_TEST_CRASH") != "" {
		os.Args = os.Args[:1]
		app.Exit(&cobra.Command{Run: func(*cobra.Command, []string) {
			go panic("a bug")
			select {}
		}})
	}
	program, err := os.Executable()
	require.NoError(t, err)
	crash := exec.CommandContext(t.Context(), program, "-test.run=^"+t.Name()+"$")
	crash.Env, crash.Dir = []string{"ESPEJO_TEST_CRASH=1"}, t.TempDir()
	said, _ := crash.CombinedOutput()
	assert.Contains(t, string(said), "panic: a bug")
	assert.Equal(t, syscall.SIGABRT, crash.ProcessState.Sys().(syscall.WaitStatus).Signal())
}
