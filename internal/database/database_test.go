package database_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/money"
	"github.com/espejo-replica/espejo/internal/settings"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

// withCounters adds a table with rows 1 and 2, both at 0.
func withCounters(t *testing.T, db *dbtest.Database) *dbtest.Database {
	t.Helper()
	db.Script(t, "CREATE TABLE counter (id int PRIMARY KEY, n int); INSERT INTO counter VALUES (1, 0), (2, 0)")
	return db
}

func each(t *testing.T, test func(t *testing.T, db *dbtest.Database)) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) { test(t, withCounters(t, db)) })
}

func open(t *testing.T, config database.Config, pool database.Pool) *database.DB {
	t.Helper()
	db, err := database.Open(config, pool)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

func bump(tx *database.Tx, id int) error {
	_, err := database.Exec(tx, "UPDATE counter SET n = n + 1 WHERE id = ?", id)
	return err
}

func counters(t *testing.T, q *database.Tx) []int {
	t.Helper()
	values, err := database.Ints(q, "SELECT n FROM counter ORDER BY id")
	require.NoError(t, err)
	return values
}

func TestWorkThatFailsLeavesNothing(t *testing.T) {
	each(t, func(t *testing.T, db *dbtest.Database) {
		refusal, calls := errors.New("no"), 0
		err := db.Write(t.Context(), func(tx *database.Tx) error {
			calls++
			return errors.Join(bump(tx, 1), refusal)
		})
		assert.ErrorIs(t, err, refusal)
		assert.False(t, database.Transient(err))
		assert.Equal(t, 1, calls)
		assert.Panics(t, func() { _ = db.Write(t.Context(), func(tx *database.Tx) error { panic(bump(tx, 1)) }) })

		db.Exec(t, "UPDATE counter SET n = n + 5")
		assert.Equal(t, []int{5, 5}, counters(t, db.Read(t.Context())))
	})
}

func TestADuplicateKeyIsRetriedAndThenARefusal(t *testing.T) {
	each(t, func(t *testing.T, db *dbtest.Database) {
		calls := 0
		err := db.Write(t.Context(), func(tx *database.Tx) error {
			calls++
			return errors.Join(bump(tx, 2), tx.Exec("INSERT INTO counter VALUES (1, 0)").Error)
		})
		assert.True(t, database.Duplicate(err) && !database.Transient(err), err)
		assert.Equal(t, 6, calls)
		assert.Equal(t, []int{0, 0}, counters(t, db.Read(t.Context())))
	})
}

func TestADeadlockIsRetried(t *testing.T) {
	t.Parallel()
	db := withCounters(t, dbtest.MySQL(t))
	var holding, writers sync.WaitGroup
	holding.Add(2)
	for _, order := range [][2]int{{1, 2}, {2, 1}} {
		meet := sync.OnceFunc(func() {
			holding.Done()
			holding.Wait()
		})
		writers.Go(func() {
			assert.NoError(t, db.Write(t.Context(), func(tx *database.Tx) error {
				err := bump(tx, order[0])
				meet()
				return errors.Join(err, bump(tx, order[1]))
			}))
		})
	}
	writers.Wait()
	assert.Equal(t, []int{2, 2}, counters(t, db.Read(t.Context())))
}

func TestALockAwaitedTooLongUndoesTheWholeTransaction(t *testing.T) {
	each(t, func(t *testing.T, db *dbtest.Database) {
		hasty := open(t, db.Config, database.Pool{Connections: 1, LockWait: 50 * time.Millisecond})
		commit := db.Hold(t, "UPDATE counter SET n = 10 WHERE id = 2")
		err := hasty.Write(t.Context(), func(tx *database.Tx) error { return errors.Join(bump(tx, 1), bump(tx, 2)) })
		assert.True(t, database.Contended(err) && !database.Unavailable(err), err)
		assert.Equal(t, []int{0, 0}, counters(t, hasty.Read(t.Context())), "a read waits for no writer")
		commit()
		require.NoError(t, hasty.Write(t.Context(), func(tx *database.Tx) error { return bump(tx, 2) }))
		assert.Equal(t, []int{0, 11}, counters(t, db.Read(t.Context())))
	})
}

func TestASnapshotKeepsItsViewAndAWriteDoesNot(t *testing.T) {
	each(t, func(t *testing.T, db *dbtest.Database) {
		pool := open(t, db.Config, database.Pool{Connections: 1})
		gained := func(tx *database.Tx) int {
			before := counters(t, tx)
			db.Exec(t, "UPDATE counter SET n = n + 1")
			return counters(t, tx)[0] - before[0]
		}
		require.NoError(t, pool.Snapshot(t.Context(), func(tx *database.Tx) error {
			assert.Zero(t, gained(tx))
			assert.Error(t, bump(tx, 1))
			return nil
		}))
		if !db.SQLite() { // there, nothing else can commit meanwhile
			require.NoError(t, pool.Write(t.Context(), func(tx *database.Tx) error {
				assert.Equal(t, 1, gained(tx))
				return nil
			}))
		}
	})
}

func TestALostReplyToTheCommitIsNotRetried(t *testing.T) {
	t.Parallel()
	relay := withCounters(t, dbtest.MySQL(t)).Relayed(t)
	mend := relay.LoseCommits()
	err := relay.Write(t.Context(), func(tx *database.Tx) error { return bump(tx, 1) })
	mend()
	assert.ErrorIs(t, err, database.ErrCommitUnknown)
	assert.True(t, database.Unavailable(err), err)
	assert.Equal(t, []int{1, 0}, counters(t, relay.Read(t.Context())))
}

func TestAPoolOutlivesItsServer(t *testing.T) {
	t.Parallel()
	server := dbtest.OwnServer(t)
	db := withCounters(t, server.Database(t))
	write := func() error { return db.Write(t.Context(), func(tx *database.Tx) error { return bump(tx, 1) }) }
	for commits := 1; commits <= 2; commits++ {
		require.NoError(t, write())
		midway := db.Write(t.Context(), func(tx *database.Tx) error {
			require.NoError(t, bump(tx, 2))
			server.Kill()
			return bump(tx, 2)
		})
		for _, err := range []error{midway, write(), db.Ping(t.Context()), open(t, db.Config, database.Pool{}).Ping(t.Context())} {
			assert.True(t, database.Unavailable(err), err)
		}
		require.NoError(t, server.Start())
		assert.Equal(t, []int{commits, 0}, counters(t, db.Read(t.Context())))
	}

	server.Kill()
	require.NoError(t, server.Start())
	require.NoError(t, write(), "a connection that died while idle is not used")
}

func TestAConnectionKeepsOnlySoManyStatementsPrepared(t *testing.T) {
	t.Parallel()
	db := withCounters(t, dbtest.OwnServer(t).Database(t))
	pool := open(t, db.Config, database.Pool{Connections: 1, Prepared: true})
	prepared := func() string { return db.Row(t, "SHOW GLOBAL STATUS LIKE 'Prepared_stmt_count'") }
	sums := func(first, last int) {
		for n := first; n <= last; n++ {
			sum, err := database.Ints(pool.Read(t.Context()), fmt.Sprint("SELECT n + ? + ", n, " FROM counter WHERE id = 1"), 100)
			require.NoError(t, err)
			require.Equal(t, []int{100 + n}, sum)
		}
	}
	sums(1, 2)
	db.Script(t, "ALTER TABLE counter MODIFY n bigint")
	sums(1, 2)
	assert.Equal(t, "Prepared_stmt_count|2", prepared())
	sums(1, 200)
	assert.Equal(t, "Prepared_stmt_count|48", prepared())

	db.Script(t, "SET GLOBAL max_prepared_stmt_count = 0")
	sums(201, 202)
}

func TestEachReadsNullAsZero(t *testing.T) {
	each(t, func(t *testing.T, db *dbtest.Database) {
		type row struct {
			n      int
			text   string
			amount money.Cents
		}
		var (
			r    row
			rows []row
		)
		require.NoError(t, database.Each(db.Read(t.Context()), "SELECT 7, ?, 9270.5 UNION ALL SELECT NULL, NULL, NULL", []any{"it's ?"},
			[]any{&r.n, &r.text, &r.amount}, func() { rows = append(rows, r) }))
		assert.Equal(t, []row{{7, "it's ?", 927050}, {}}, rows)

		assert.Equal(t, []string{"2"}, db.Rows(t, "SELECT id FROM counter WHERE id IN "+database.List([]int{-1, 2})))
		assert.Empty(t, db.Rows(t, "SELECT id FROM counter WHERE id IN "+database.List([]int{})))
	})
}

func TestSQLiteTakesAnyPathAndNamesABadOne(t *testing.T) {
	t.Parallel()
	config := database.Config{Connection: "sqlite", Database: filepath.Join(t.TempDir(), "año #1 ?100%.sqlite")}
	require.NoError(t, open(t, config, database.Pool{}).Ping(t.Context()))
	assert.FileExists(t, config.Database)

	config.Database = filepath.Join(t.TempDir(), "absent", "espejo.sqlite")
	_, err := database.Open(config, database.Pool{})
	assert.ErrorContains(t, err, "its folder must exist")
}

func TestBadSettingsAreNamed(t *testing.T) {
	t.Parallel()
	for name, values := range map[string]map[string]string{
		"DB_CONNECTION":     {"DB_CONNECTION": "pgsql"},
		"DB_DATABASE":       {"DB_CONNECTION": "sqlite", "DB_DATABASE": ":memory:"},
		"DB_USERNAME":       {"DB_CONNECTION": "mariadb", "DB_DATABASE": "portal"},
		"DB_PORT":           {"DB_CONNECTION": "mysql", "DB_PORT": "0"},
		"MYSQL_ATTR_SSL_CA": {"DB_CONNECTION": "mysql", "MYSQL_ATTR_SSL_CA": "database_test.go"},
	} {
		_, err := settings.Parse[database.Config](settings.Source{values})
		assert.ErrorContains(t, err, name)
	}
}
