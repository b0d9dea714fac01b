package dbtest

import (
	"os/exec"
	"syscall"
)

// EndWithParent keeps a child from outliving a test that panics or times out.
func EndWithParent(child *exec.Cmd) {
	child.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
