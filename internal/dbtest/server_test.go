package dbtest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/database"
)

func TestAnAccountHasOnlyItsPrivileges(t *testing.T) {
	t.Parallel()
	db := Options{Accounts: true}.OwnServer(t).Database(t).WithPortal(t)
	reader := db.As(t, "SELECT")
	assert.Equal(t, "20", reader.Row(t, "SELECT COUNT(*) FROM wd_membresia"))
	err := reader.WriteOnce(t.Context(), func(tx *database.Tx) error { return tx.Exec("DELETE FROM wd_membresia").Error })
	require.ErrorContains(t, err, "DELETE command denied")
}

func TestFlagsOverrideTheUsualOnes(t *testing.T) {
	t.Parallel()
	db := Options{Flags: []string{"--max-connections=77"}}.OwnServer(t).Database(t)
	assert.Equal(t, "77", db.Row(t, "SELECT @@max_connections"))
}

func TestADurableServerFlushesEveryCommit(t *testing.T) {
	t.Parallel()
	db := Options{Durable: true}.OwnServer(t).Database(t)
	assert.Equal(t, "1|1", db.Row(t, "SELECT @@innodb_flush_log_at_trx_commit, @@innodb_file_per_table"))
}

func TestAServerThatCannotStartSaysWhy(t *testing.T) {
	t.Parallel()
	options := Options{Flags: []string{"--no-such-flag=1"}}
	options.requireProgram(t)
	_, err := options.StartServer()
	require.ErrorContains(t, err, "unknown variable 'no-such-flag=1'")
}
