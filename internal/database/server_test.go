package database_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/dbtest"
)

func TestWorkWaitsForAConnectionThatTheServerRefuses(t *testing.T) {
	t.Parallel()
	root := withCounters(t, dbtest.Options{Accounts: true}.OwnServer(t).Database(t))
	config := root.As(t, dbtest.ManualGrant).Config
	root.Script(t, "ALTER USER "+config.Username+" WITH MAX_USER_CONNECTIONS 2")
	pools := []*database.DB{open(t, config, database.Pool{Connections: 6}), open(t, config, database.Pool{Connections: 2})}
	var writers sync.WaitGroup
	for i := range 16 {
		writers.Go(func() {
			for range 10 {
				assert.NoError(t, pools[i%2].Write(t.Context(), func(tx *database.Tx) error { return bump(tx, 1) }))
			}
		})
	}
	writers.Wait()
	assert.Equal(t, []int{160, 0}, counters(t, root.Read(t.Context())))
}

func TestASessionOverridesTheServersDefaults(t *testing.T) {
	t.Parallel()
	db := dbtest.OwnServer(t).Database(t)
	db.Script(t, "CREATE TABLE note (text varchar(9)) CHARSET utf8mb4; SET GLOBAL autocommit = 0, GLOBAL completion_type = 1")
	pool := open(t, db.Config, database.Pool{Connections: 1})
	require.NoError(t, pool.Write(t.Context(), func(tx *database.Tx) error { return tx.Exec("INSERT INTO note VALUES ('a')").Error }))
	require.NoError(t, pool.Read(t.Context()).Exec("SELECT * FROM note").Error)
	db.Script(t, "SET lock_wait_timeout = 1; ALTER TABLE note ADD n int") // it would wait for a transaction left open
}

func TestTextSurvivesAServerThatIgnoresTheHandshake(t *testing.T) {
	t.Parallel()
	// MySQL has dropped the option.
	db := dbtest.Options{Program: dbtest.MariaDB(), Flags: []string{"--skip-character-set-client-handshake", "--character-set-server=latin1"}}.OwnServer(t).Database(t)
	db.Script(t, "CREATE TABLE note (text varchar(9)) CHARSET utf8mb4")
	db.Exec(t, "INSERT INTO note VALUES (?)", "Peña")
	assert.Equal(t, "5065C3B161", db.Row(t, "SELECT HEX(text) FROM note"))
}
