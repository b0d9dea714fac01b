package app

import (
	"os"
	"runtime/debug"
)

// softMemoryLimit keeps garbage from doubling the heap that the largest bodies need.
const softMemoryLimit = 320 << 20

// tuneCollector leaves alone what Go's own variables have set.
func tuneCollector() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
	}
}
