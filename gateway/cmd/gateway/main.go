// Command gateway runs that service alone.
package main

import (
	"github.com/espejo-replica/espejo/gateway"
	"github.com/espejo-replica/espejo/internal/app"
)

func main() { app.Main(gateway.Service()) }
