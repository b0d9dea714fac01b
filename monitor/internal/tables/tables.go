// Package tables holds the monitor's migrations.
package tables

import (
	"embed"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/peer"
)

//go:embed migrations
var files embed.FS

// Migrations make the only tables that the monitor reads or writes.
var Migrations = database.Migrations{Module: peer.Monitor, Files: files}
