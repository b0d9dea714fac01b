package database_test

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/dbtest"
)

func TestATransactionThatAnotherNodeRolledBackWritesNothingMore(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	first, second := dbtest.Galera(t)
	db := first.Database(t)
	db.Script(t, "CREATE TABLE turnos (id int PRIMARY KEY, veces int); INSERT INTO turnos VALUES (1, 0)")
	other := db.On(t, second)
	pool, err := database.Open(db.Config, database.Pool{Prepared: true})
	require.NoError(t, err)
	defer pool.Close()

	err = pool.WriteOnce(t.Context(), func(tx *database.Tx) error {
		_, err := database.Ints(tx, "SELECT veces FROM turnos FOR UPDATE")
		require.NoError(t, err)
		other.Exec(t, "UPDATE turnos SET veces = 1")
		require.Equal(t, "1", db.Row(t, "SELECT veces FROM turnos"))
		_, err = database.Exec(tx, "UPDATE turnos SET veces = veces + ?", 1)
		return err
	})
	assert.True(t, database.Contended(err), err)
	assert.Equal(t, "1", db.Row(t, "SELECT veces FROM turnos"))
}

func TestEveryCommitThatAClusterAcknowledgesIsStored(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	first, second := dbtest.Galera(t)
	db := first.Database(t)
	db.Script(t, "CREATE TABLE turnos (id int PRIMARY KEY, veces int); INSERT INTO turnos VALUES (1, 0); CREATE TABLE otros (id int AUTO_INCREMENT PRIMARY KEY)")
	var (
		writers      sync.WaitGroup
		acknowledged atomic.Int64
	)
	for _, node := range []*dbtest.Database{db, db.On(t, second)} {
		pool, err := database.Open(node.Config, database.Pool{Prepared: true})
		require.NoError(t, err)
		defer pool.Close()
		writers.Go(func() {
			for turn := range 1500 {
				err := pool.WriteOnce(t.Context(), func(tx *database.Tx) error {
					tx.WithCommit("INSERT INTO otros VALUES (NULL)")
					if _, err := database.Exec(tx, "UPDATE turnos SET veces = veces + ?", 1); err != nil {
						return err
					}
					// New text each time, which a pool would prepare within the transaction.
					_, err := database.Ints(tx, fmt.Sprintf("SELECT %d FROM turnos WHERE id = ?", turn), 1)
					return err
				})
				if err == nil {
					acknowledged.Add(1)
				} else {
					assert.True(t, database.Contended(err), err)
				}
			}
		})
	}
	writers.Wait()
	require.Less(t, acknowledged.Load(), int64(3000), "the nodes must have met")
	assert.Equal(t, fmt.Sprintf("%d|%[1]d", acknowledged.Load()), db.Row(t, "SELECT veces, (SELECT COUNT(*) FROM otros) FROM turnos"))
}

func TestACommitOnANodeThatIsCutOffIsAPassingFault(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	node := dbtest.GaleraOfThree(t)[0]
	db := withCounters(t, node.Database(t))
	err := db.WriteOnce(t.Context(), func(tx *database.Tx) error {
		require.NoError(t, bump(tx, 1))
		return node.Exec("", "SET GLOBAL wsrep_provider_options = 'gmcast.isolate=1'")
	})
	assert.True(t, database.Transient(err), err)
}
