package rig

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
)

// Patience bounds every wait. It is long, for a loaded machine; a test that passes never spends it.
const Patience = 90 * time.Second

// Settings are environment variables. An empty value leaves the variable unset.
type Settings map[string]string

// With returns a copy in which later settings override earlier ones.
func (s Settings) With(others ...Settings) Settings {
	merged := Settings{}
	for _, each := range append([]Settings{s}, others...) {
		maps.Copy(merged, each)
	}
	return merged
}

// environ has nothing of the caller's environment that could reconfigure Espejo.
func (s Settings) environ() []string {
	variables := []string{"PATH=" + os.Getenv("PATH")}
	for name, value := range s {
		if value != "" {
			variables = append(variables, name+"="+value)
		}
	}
	return variables
}

// Await waits until done is true, and fails the test with what it was waiting for after Patience.
func Await(t testing.TB, what string, done func() bool) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for pause := 10 * time.Millisecond; !done(); pause = min(2*pause, 400*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
		time.Sleep(pause)
	}
}

// Process is a long-running program. Its fields may be changed before each Start.
type Process struct {
	Program  string
	Args     []string // "serve", unless changed
	Dir      string   // the working folder
	Settings Settings

	logFile string
	child   *dbtest.Child
}

// NewProcess prepares a program, on a free HTTP_ADDR unless settings name one. It is killed when the
// test ends, and the end of its log is shown if the test failed.
func NewProcess(t testing.TB, program string, settings Settings) *Process {
	t.Helper()
	p := &Process{
		Program: program, Args: []string{"serve"}, Dir: t.TempDir(), logFile: filepath.Join(t.TempDir(), "log"),
		Settings: Settings{"HTTP_ADDR": FreeAddr(t)}.With(settings),
	}
	t.Cleanup(func() {
		p.Kill()
		if t.Failed() && p.child != nil {
			t.Log(program, dbtest.LogTail(p.logFile))
		}
	})
	return p
}

// URL is where the process listens.
func (p *Process) URL() string { return "http://" + p.Settings["HTTP_ADDR"] }

// Start launches the process, again after Kill or Terminate, and waits until it is ready.
func (p *Process) Start(t testing.TB) {
	t.Helper()
	p.Launch(t)
	p.AwaitOK(t, "/readyz")
}

// Launch is Start without the wait.
func (p *Process) Launch(t testing.TB) {
	t.Helper()
	require.False(t, p.Running(), "%s is running already", p.Program)
	command := exec.Command(Binary(t, p.Program), p.Args...)
	command.Dir, command.Env = p.Dir, p.Settings.environ()
	var err error
	p.child, err = dbtest.Launch(command, p.logFile)
	require.NoError(t, err)
}

// AwaitOK waits until a path such as /healthz or /readyz answers 200.
func (p *Process) AwaitOK(t testing.TB, path string) {
	t.Helper()
	require.NoError(t, p.child.Await(context.Background(), Patience, Answers(p.URL()+path, http.StatusOK)), path)
}

// Answers gives a check that a GET of url gets that status.
func Answers(url string, status int) func() bool {
	prober := http.Client{Timeout: Patience, Transport: &http.Transport{DisableKeepAlives: true}}
	return func() bool {
		response, err := prober.Get(url)
		if err != nil {
			return false
		}
		defer response.Body.Close()
		return response.StatusCode == status
	}
}

// Running reports whether the process was launched and has not exited.
func (p *Process) Running() bool { return p.child.Running() }

// Signal sends a signal to the process, if it is running.
func (p *Process) Signal(signal os.Signal) { p.child.Signal(signal) }

// Kill is kill -9.
func (p *Process) Kill() { p.child.Kill() }

// Terminate sends SIGTERM, and returns the exit code.
func (p *Process) Terminate(t testing.TB) int {
	t.Helper()
	p.Signal(syscall.SIGTERM)
	return p.Wait(t)
}

// Restart terminates the process and starts it with some settings changed.
func (p *Process) Restart(t testing.TB, changes Settings) {
	t.Helper()
	if p.Running() {
		require.Zero(t, p.Terminate(t), "exit code after SIGTERM")
	}
	p.Settings = p.Settings.With(changes)
	p.Start(t)
}

// Wait returns the exit code once the process has ended: -1 if a signal ended it.
func (p *Process) Wait(t testing.TB) int {
	t.Helper()
	Await(t, p.Program+" to exit", func() bool { return !p.Running() })
	return p.child.ExitCode()
}

// Log is all that the process has written to either stream, through every restart.
func (p *Process) Log(t testing.TB) string {
	t.Helper()
	log, err := os.ReadFile(p.logFile)
	require.NoError(t, err)
	return string(log)
}

// PeakMemory is the most resident memory, in bytes, that the running process has had.
func (p *Process) PeakMemory(t testing.TB) int64 {
	t.Helper()
	require.True(t, p.Running(), "%s has exited", p.Program)
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.child.PID()))
	if err != nil {
		dbtest.Lacking(t, "Linux's /proc")
	}
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int64
	_, err = fmt.Sscan(peak, &kibibytes)
	require.NoError(t, err)
	return kibibytes << 10
}

// Command is one run of a program that ends by itself.
type Command struct {
	Program  string // espejo, if empty
	Dir      string // an empty folder, if empty
	Stdin    string
	Settings Settings
}

// Result is how a Command ended.
type Result struct {
	Code           int
	Stdout, Stderr string
}

// Run runs the command to its end, whatever its exit code.
func (c Command) Run(t testing.TB, args ...string) Result {
	t.Helper()
	if c.Program == "" {
		c.Program = Espejo
	}
	if c.Dir == "" {
		c.Dir = t.TempDir()
	}
	binary := Binary(t, c.Program)
	ctx, cancel := context.WithTimeout(t.Context(), Patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(ctx, binary, args...)
	command.Dir, command.Env = c.Dir, c.Settings.environ()
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(c.Stdin), &stdout, &stderr
	dbtest.EndWithParent(command)
	if err := command.Run(); !errors.As(err, new(*exec.ExitError)) {
		require.NoError(t, err)
	}
	require.NoError(t, ctx.Err(), "%s %v did not end", c.Program, args)
	return Result{Code: command.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
}

// OK requires exit code 0, and returns the standard output.
func (r Result) OK(t testing.TB) string {
	t.Helper()
	require.Zero(t, r.Code, "%s%s", r.Stdout, r.Stderr)
	return r.Stdout
}
