package incidents_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/monitor/internal/incidents"
	"github.com/espejo-replica/espejo/monitor/internal/tables"
)

func TestTwoNodesOfAClusterQueueANoticeOnce(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	first, second := dbtest.Galera(t)
	db, now := first.Database(t), clock.NewManual(start)
	require.NoError(t, db.Prepare(t.Context(), tables.Migrations))
	db.Script(t, "CREATE TABLE avisos (nodo int PRIMARY KEY)")
	other := db.On(t, second)
	one, another := incidents.NewStore(db.DB, now, incidents.Timing{}), incidents.NewStore(other.DB, now, incidents.Timing{})
	require.NoError(t, one.Record(t.Context(), incident.Batch{Events: []incident.Event{report("R4", "1", "")}}))

	_, err := one.Announce(t.Context(), func(due incidents.Due) error {
		// The other node tells of it after this one has found it owed, and before this one writes.
		_, err := another.Announce(t.Context(), func(due incidents.Due) error { return due.Tx.Exec("INSERT INTO avisos VALUES (2)").Error })
		require.NoError(t, err)
		require.Equal(t, "2", db.Row(t, "SELECT nodo FROM avisos"))
		return due.Tx.Exec("INSERT INTO avisos VALUES (1)").Error
	})
	require.NoError(t, err)
	assert.Equal(t, []string{"2"}, other.Rows(t, "SELECT nodo FROM avisos"))
}
