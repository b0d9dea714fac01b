package stage

import (
	"context"
	"database/sql"
	"fmt"
	"net"
	"os"

	_ "github.com/go-sql-driver/mysql" // registers "mysql"

	"github.com/espejo-replica/espejo/internal/dbtest"
)

// NewDatabase replaces the stage's MariaDB with an empty one. It keeps the server's default durability,
// and is reached over TCP with an account, as a portal's is.
func (s *Stage) NewDatabase(flags ...string) (err error) {
	s.closeDatabase()
	s.database, err = dbtest.Options{
		Program: "mariadbd", Durable: true, Accounts: true,
		Flags: append([]string{"--sql-mode=", "--character-set-server=utf8mb4"}, flags...),
	}.StartServer()
	if err != nil {
		return err
	}
	return s.database.Exec("", fmt.Sprintf("GRANT ALL ON `portal%%`.* TO bench@'127.0.0.1' IDENTIFIED BY '%s'", s.secret))
}

func (s *Stage) closeDatabase() {
	if s.database != nil {
		_ = s.database.Close() // at worst a temporary folder stays
		s.database = nil
	}
}

// useMariaDB gives the portal a database of its own, with the tables as the PHP portal made them.
func (p *Portal) useMariaDB(context.Context) error {
	server := p.stage.database
	p.stage.portals++
	name := fmt.Sprint("portal", p.stage.portals)
	schema, err := os.ReadFile("internal/dbtest/portal.sql")
	if err != nil {
		return err
	}
	if err := server.Exec("", fmt.Sprintf("CREATE DATABASE %s; USE %[1]s; %s", name, schema)); err != nil {
		return err
	}
	// Dropped, so that its dirty pages are not flushed during the next measurement.
	p.undo = append(p.undo, func() { _ = server.Exec("", "DROP DATABASE "+name) })
	host, port, _ := net.SplitHostPort(server.Addr())
	p.env = append(p.env, "DB_CONNECTION=mysql", "DB_HOST="+host, "DB_PORT="+port, "DB_DATABASE="+name,
		"DB_USERNAME=bench", "DB_PASSWORD="+p.Secret)
	// Interpolated: one round trip a statement.
	p.DB, err = sql.Open("mysql", fmt.Sprintf("bench:%s@tcp(%s)/%s?interpolateParams=true", p.Secret, server.Addr(), name))
	return err
}
