// Command monitor runs that service alone.
package main

import (
	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/monitor"
)

func main() { app.Main(monitor.Service()) }
