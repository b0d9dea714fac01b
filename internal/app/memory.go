package app

import (
	"os"
	"runtime/debug"
)

const (
	// softMemoryLimit keeps garbage from doubling the heap that the largest bodies need.
	softMemoryLimit = 320 << 20
	// heapGrowth spends some 5 MB on fewer collections: the everyday heap is so small that they come often.
	heapGrowth = 150
)

// tuneCollector leaves alone what Go's own variables have set.
func tuneCollector() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(heapGrowth)
	}
}
