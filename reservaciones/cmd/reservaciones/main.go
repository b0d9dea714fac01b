// Command reservaciones runs that service alone.
package main

import (
	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/reservaciones"
)

func main() { app.Main(reservaciones.Service()) }
