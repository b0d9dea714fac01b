package stage

import (
	"context"
	"database/sql"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	_ "github.com/go-sql-driver/mysql" // registers "mysql"
)

// A mariaDB keeps the server's default durability, and is reached over TCP as a portal's is.
type mariaDB struct {
	*server
	dir, addr string
	admin     *sql.DB
	created   int // databases so far
}

// NewDatabase replaces the stage's MariaDB with an empty one.
func (s *Stage) NewDatabase(ctx context.Context, options ...string) error {
	s.database.stop()
	s.database = nil
	dir, err := os.MkdirTemp(s.dir, "mariadb-")
	if err != nil {
		return err
	}
	common := append([]string{"--no-defaults", "--datadir=" + dir + "/data", "--tmpdir=" + dir, "--skip-name-resolve"}, ifRoot("--user=root")...)
	if _, err := Output(exec.CommandContext(ctx, "mariadb-install-db", append(common, "--skip-test-db")...)); err != nil {
		return err
	}
	grants := fmt.Sprintf("GRANT ALL ON `portal%%`.* TO bench@'127.0.0.1' IDENTIFIED BY '%s';\n", s.secret)
	if err := os.WriteFile(dir+"/init.sql", []byte(grants), 0o600); err != nil {
		return err
	}
	addrs, err := freeAddrs(1)
	if err != nil {
		return err
	}
	db := &mariaDB{dir: dir, addr: addrs[0]}
	if db.admin, err = s.connect(db, "?multiStatements=true"); err != nil {
		return err
	}
	_, port, _ := net.SplitHostPort(db.addr)
	db.server, err = start(ctx, filepath.Join(dir, "log"), nil, func() bool { return db.admin.PingContext(ctx) == nil },
		"mariadbd", slices.Concat(common, options, []string{
			"--bind-address=127.0.0.1", "--port=" + port, "--socket=" + dir + "/socket", "--init-file=" + dir + "/init.sql",
			"--sql-mode=", "--character-set-server=utf8mb4",
		})...)
	if err == nil {
		s.database = db
	}
	return err
}

func (s *Stage) connect(db *mariaDB, path string) (*sql.DB, error) {
	return sql.Open("mysql", fmt.Sprintf("bench:%s@tcp(%s)/%s", s.secret, db.addr, path))
}

func (db *mariaDB) stop() {
	if db != nil {
		db.admin.Close()
		db.server.stop()
		_ = os.RemoveAll(db.dir) // the stage's folder goes at the end in any case
	}
}

// useMariaDB gives the portal a database of its own, with the tables as the PHP portal made them.
func (p *Portal) useMariaDB(ctx context.Context) error {
	db := p.stage.database
	db.created++
	name := fmt.Sprint("portal", db.created)
	schema, err := os.ReadFile("internal/dbtest/portal.sql")
	if err != nil {
		return err
	}
	if _, err := db.admin.ExecContext(ctx, fmt.Sprintf("CREATE DATABASE %s; USE %[1]s; %s", name, schema)); err != nil {
		return err
	}
	// Dropped, so that its dirty pages are not flushed during the next measurement.
	p.undo = append(p.undo, func() { _, _ = db.admin.ExecContext(ctx, "DROP DATABASE "+name) })
	host, port, _ := net.SplitHostPort(db.addr)
	p.env = append(p.env, "DB_CONNECTION=mysql", "DB_HOST="+host, "DB_PORT="+port, "DB_DATABASE="+name,
		"DB_USERNAME=bench", "DB_PASSWORD="+p.Secret)
	p.DB, err = p.stage.connect(db, name+"?interpolateParams=true") // one round trip a statement
	return err
}
