package desk

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/spf13/cobra"

	"github.com/espejo-replica/espejo/canonicalizer"
	"github.com/espejo-replica/espejo/gateway/client/catalogos"
	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/database"
)

const sourceHelp = `SOURCE is a JSON snapshot, {"catalogos": {…}} with all six lists (- is standard input), or the word
mysql for the front desk's database at PRIVADO_DSN: user:password@tcp(host:3306)/database.`

// openSource turns a SOURCE argument into something that can be read again and again.
func openSource(command *cobra.Command, env *cli.Env, name string) (source catalogos.Source, release func(), err error) {
	if name == "mysql" {
		db, err := OpenPrivate(env)
		if err != nil {
			return nil, nil, err
		}
		return catalogos.MySQL(db), func() { _ = db.Close() }, nil
	}
	// Not echoed: it may hold a password.
	if _, err := os.Stat(name); err != nil && strings.Contains(name, "@") {
		return nil, nil, cli.Usagef("SOURCE is no file; for a database, put its DSN in PRIVADO_DSN and give the word mysql")
	}
	read := func() ([]byte, error) { return readText(command, env, name) }
	if name == "-" {
		read = sync.OnceValues(read)
	}
	return func(context.Context, int) (catalogos.Snapshot, error) {
		text, err := read()
		if err != nil {
			return catalogos.Snapshot{}, err
		}
		snapshot, err := catalogos.ParseSnapshot(text)
		if err != nil {
			return catalogos.Snapshot{}, fmt.Errorf("%s: %w", name, err)
		}
		return snapshot, nil
	}, func() {}, nil
}

// OpenPrivate opens the database at PRIVADO_DSN. Each connection first runs the setup statements.
func OpenPrivate(env *cli.Env, setup ...string) (*sql.DB, error) {
	config, err := cli.Config[Config](env)
	if err != nil {
		return nil, err
	}
	// The driver's own complaint may quote the password.
	dsn, err := mysql.ParseDSN(string(config.PrivateDSN))
	if err != nil || dsn.DBName == "" {
		return nil, cli.Usagef("set PRIVADO_DSN to the front desk's database: user:password@tcp(host:3306)/database")
	}
	// Without these, one silent server would hang a watch for ever.
	dsn.Timeout, dsn.ReadTimeout = max(dsn.Timeout, 5*time.Second), max(dsn.ReadTimeout, time.Minute)
	dsn.Logger = &mysql.NopLogger{}
	dsn.InterpolateParams = true // a cluster can roll a transaction back while it prepares a statement, and report nothing
	connector, err := mysql.NewConnector(dsn)
	if err != nil {
		return nil, cli.Usagef("PRIVADO_DSN: %w", err)
	}
	return sql.OpenDB(textConnector{connector, append(setup, database.TextSetup)}), nil
}

// textConnector sets each connection up.
type textConnector struct {
	driver.Connector
	setup []string
}

func (c textConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	for _, statement := range c.setup {
		if _, err := conn.(driver.ExecerContext).ExecContext(ctx, statement, nil); err != nil {
			return nil, errors.Join(err, conn.Close())
		}
	}
	return conn, nil
}

// ExplainSend is explain with the faults of a source: it names every bad value, and the flag that lifts a refusal.
func ExplainSend(err error) error {
	if errors.As(err, new(*catalogos.RetireError)) {
		return fmt.Errorf("%w\nNothing was sent. Check that the source is whole; if it is, add --allow-retire", err)
	}
	var problems canonicalizer.Problems
	if errors.As(err, &problems) {
		for _, problem := range problems[1:] {
			err = fmt.Errorf("%w\n  %s %w", err, problem.Path, problem.Err)
		}
	}
	return explain(err)
}
