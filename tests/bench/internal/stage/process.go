package stage

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

// Output runs a command to its end. Its error holds what the command printed.
func Output(cmd *exec.Cmd) (string, error) {
	out, err := cmd.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		err = fmt.Errorf("%s: %w\n%s%s", cmd, err, out, exit.Stderr)
	}
	return string(out), err
}

type server struct {
	pid    int
	exited chan struct{}
	cancel context.CancelFunc
}

// start runs a server with nothing but env, and waits until it is ready.
func start(ctx context.Context, log string, env []string, ready func() bool, program string, args ...string) (*server, error) {
	out, err := os.OpenFile(log, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	defer out.Close()
	ctx, cancel := context.WithCancel(ctx)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = filepath.Dir(log), append([]string{}, env...), out, out
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, 20*time.Second
	if err := cmd.Start(); err != nil {
		cancel()
		return nil, err
	}
	s := &server{cmd.Process.Pid, make(chan struct{}), cancel}
	go func() {
		_ = cmd.Wait() // a server that ends early shows in its log and in the workload
		close(s.exited)
	}()

	for giveUp := time.AfterFunc(time.Minute, cancel); !ready() || !giveUp.Stop(); {
		select {
		case <-s.exited:
			return nil, fmt.Errorf("%s did not become ready%s", program, tail(log))
		case <-time.After(20 * time.Millisecond):
		}
	}
	return s, nil
}

func (s *server) stop() {
	s.cancel()
	<-s.exited
}

func tail(log string) string {
	text, _ := os.ReadFile(log) // none is the same as an empty one
	if len(text) == 0 {
		return ""
	}
	return fmt.Sprintf("\n--- end of the log ---\n%s", text[max(0, len(text)-2000):])
}

// freeAddrs are distinct, because each is held until all are chosen.
func freeAddrs(count int) (addrs []string, err error) {
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		addrs = append(addrs, listener.Addr().String())
	}
	return addrs, nil
}

func answers(url string, status int) func() bool {
	client := http.Client{Timeout: 2 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}
	return func() bool {
		reply, err := client.Get(url)
		if err != nil {
			return false
		}
		defer reply.Body.Close()
		return reply.StatusCode == status
	}
}

// ifRoot gives the options without which a server refuses to run as root.
func ifRoot(options ...string) []string {
	if os.Geteuid() == 0 {
		return options
	}
	return nil
}
