// Command catalogos runs that service alone.
package main

import (
	"github.com/espejo-replica/espejo/catalogos"
	"github.com/espejo-replica/espejo/internal/app"
)

func main() { app.Main(catalogos.Service()) }
