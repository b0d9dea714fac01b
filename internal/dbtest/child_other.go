//go:build !linux

package dbtest

import "os/exec"

// EndWithParent does nothing here: only Linux can tie a child to its parent.
func EndWithParent(*exec.Cmd) {}
