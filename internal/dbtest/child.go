package dbtest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

// Child is a program that a test or the benchmark runs in the background. A nil one has ended.
type Child struct {
	command *exec.Cmd
	logFile string
	exited  chan struct{}
}

// Launch starts command, and adds both of its streams to logFile.
func Launch(command *exec.Cmd, logFile string) (*Child, error) {
	log, err := os.OpenFile(logFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	command.Stdout, command.Stderr = log, log
	EndWithParent(command)
	if err := command.Start(); err != nil {
		return nil, err
	}
	c := &Child{command: command, logFile: logFile, exited: make(chan struct{})}
	go func() {
		_ = command.Wait() // ExitCode reads the outcome
		close(c.exited)
	}()
	return c, nil
}

// Await waits until ready is true. If the child ends first, or patience does, the error has the end of the log.
func (c *Child) Await(ctx context.Context, patience time.Duration, ready func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for !ready() {
		var cause error
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case <-ctx.Done():
			cause = ctx.Err()
		case <-c.exited:
			cause = errors.New(c.command.ProcessState.String())
		}
		return fmt.Errorf("%s did not become ready: %w%s", filepath.Base(c.command.Path), cause, LogTail(c.logFile))
	}
	return nil
}

// PID is the child's process id.
func (c *Child) PID() int { return c.command.Process.Pid }

// Running reports whether the child has yet to exit.
func (c *Child) Running() bool {
	if c == nil {
		return false
	}
	select {
	case <-c.exited:
		return false
	default:
		return true
	}
}

// Signal sends a signal, if the child is running.
func (c *Child) Signal(signal os.Signal) {
	if c.Running() {
		_ = c.command.Process.Signal(signal) // it may have just exited
	}
}

// Kill is kill -9, and returns once the child has ended.
func (c *Child) Kill() {
	if c.Running() {
		c.Signal(os.Kill)
		<-c.exited
	}
}

// Stop sends SIGTERM, so that the child can end its own workers, and kills it if that takes longer than grace.
func (c *Child) Stop(grace time.Duration) {
	if c.Running() {
		defer time.AfterFunc(grace, c.Kill).Stop()
		c.Signal(syscall.SIGTERM)
		<-c.exited
	}
}

// ExitCode is that of a child that has ended: -1 if a signal ended it.
func (c *Child) ExitCode() int { return c.command.ProcessState.ExitCode() }

// LogTail gives the end of a log, to add to an error's message.
func LogTail(logFile string) string {
	text, _ := os.ReadFile(logFile) // none is the same as an empty one
	if len(text) == 0 {
		return ""
	}
	return fmt.Sprintf("\n--- end of the log ---\n%s", text[max(0, len(text)-3000):])
}
