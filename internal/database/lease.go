package database

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"
)

// SchemaLease is the table whose one row says who may change the schema. GET_LOCK will not do: a Galera cluster
// grants it on each node apart, and Percona's strict mode and some MariaDB clusters refuse it.
const SchemaLease = "espejo_esquema_turno"

const (
	// leaseTerm is how long the others wait after the holder has died.
	leaseTerm = 10 * time.Second
	leaseTry  = 100 * time.Millisecond
)

// lockMySQL takes the lease, and renews it on a connection of its own until unlock.
func (db *DB) lockMySQL(ctx context.Context) (unlock func() error, err error) {
	holder, err := Open(db.config, Pool{Connections: 1, Patient: true})
	if err != nil {
		return nil, err
	}
	owner, lasting := rand.Text(), context.WithoutCancel(ctx)
	claim := func(ctx context.Context) (held bool, err error) {
		claimed := holder.writer.WithContext(ctx).Exec("UPDATE "+SchemaLease+" SET dueno = ?, hasta = UTC_TIMESTAMP(6) + INTERVAL ? SECOND"+
			" WHERE id = 1 AND (dueno = ? OR hasta < UTC_TIMESTAMP(6))", owner, leaseTerm.Seconds(), owner)
		return claimed.RowsAffected == 1, claimed.Error
	}
	if err := awaitLease(ctx, holder, claim); err != nil {
		return nil, errors.Join(err, holder.Close())
	}
	var renewing sync.WaitGroup
	ended := make(chan struct{})
	renewing.Go(func() {
		for ticks := time.Tick(leaseTerm / 5); ; {
			select {
			case <-ticks:
				_, _ = claim(lasting) // the next try may succeed, and the work itself meets a server that is gone
			case <-ended:
				return
			}
		}
	})
	return func() error {
		close(ended)
		renewing.Wait()
		_ = holder.writer.WithContext(lasting).Exec("UPDATE "+SchemaLease+" SET hasta = '2000-01-01' WHERE dueno = ?", owner) // or else it runs out
		return holder.Close()
	}, nil
}

func awaitLease(ctx context.Context, holder *DB, claim func(context.Context) (bool, error)) error {
	for _, statement := range []string{
		"CREATE TABLE IF NOT EXISTS " + SchemaLease + " (id int NOT NULL PRIMARY KEY, dueno varbinary(32) NOT NULL, hasta datetime(6) NOT NULL) ENGINE=InnoDB",
		"INSERT IGNORE INTO " + SchemaLease + " VALUES (1, '', '2000-01-01')",
	} {
		if err := Retry(func() error { return holder.writer.WithContext(ctx).Exec(statement).Error }); err != nil {
			return err
		}
	}
	for deadline := time.Now().Add(schemaLockWait); time.Now().Before(deadline); time.Sleep(leaseTry) {
		if held, err := claim(ctx); held || err != nil && !Contended(err) {
			return err
		}
	}
	return errLockWait
}
