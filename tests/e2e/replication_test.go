package e2e

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

// twoCopies share a database. On SQLite only the file's lock stands between them.
type twoCopies [2]*rig.Deployment

func startTwoCopies(t *testing.T, db *dbtest.Database) twoCopies {
	t.Helper()
	copies := twoCopies{rig.Start(t, rig.Together, db.WithPortal(t)), rig.Start(t, rig.Together, db)}
	copies[0].Post(t, rig.Aplicar, rig.Catalogue(t)).Require(t, http.StatusOK)
	return copies
}

// atOnce sends one request sixteen times, half to each copy.
func (c twoCopies) atOnce(t *testing.T, method, target string, body any) []rig.Reply {
	t.Helper()
	replies := make([]rig.Reply, 16)
	var callers sync.WaitGroup
	for i := range replies {
		request := c[i%2].Signed(t, method, target, body)
		callers.Go(func() {
			var err error
			replies[i], err = rig.Try(request)
			assert.NoError(t, err)
		})
	}
	callers.Wait()
	return replies
}

func TestTwoProcessesMakeNoTwin(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		statuses := map[int]int{}
		for _, reply := range startTwoCopies(t, db).atOnce(t, http.MethodPost, rig.Entrante, rig.Reservation(t)) {
			statuses[reply.Status]++
		}
		assert.Equal(t, map[int]int{http.StatusOK: 1, http.StatusConflict: 15}, statuses)
		assert.Equal(t, "1", db.Row(t, "SELECT COUNT(*) FROM rsv_reservacion"))
	})
}

func TestTwoProcessesShareNoMark(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		copies := startTwoCopies(t, db)
		copies[0].Post(t, rig.Entrante, rig.Reservation(t)).Require(t, http.StatusOK)
		const marks = 160
		id := db.Row(t, "SELECT idReservacion FROM rsv_reservacion")
		db.Exec(t, "INSERT INTO rsv_replicacion (idReservacion) VALUES "+strings.Repeat(",("+id+")", marks)[1:])
		var taken, want []string
		for _, reply := range copies.atOnce(t, http.MethodGet, rig.Pendientes+"?wait=30&limit=10", nil) {
			for i := range reply.Require(t, http.StatusOK).Len("data.items") {
				taken = append(taken, reply.Text(fmt.Sprint("data.items.", i, ".idReplicacion")))
			}
		}
		for i := range marks {
			want = append(want, strconv.Itoa(1+i))
		}
		assert.ElementsMatch(t, want, taken)
	})
}

func TestSIGTERMEndsALongPollWithAnEmptyList(t *testing.T) {
	t.Parallel()
	rig.Each(t, func(t *testing.T, layout rig.Layout) {
		d := rig.Start(t, layout, dbtest.SQLite(t))
		request, replied := d.Signed(t, http.MethodGet, rig.Pendientes+"?wait=30", nil), make(chan rig.Reply, 1)
		go func() {
			reply, err := rig.Try(request)
			assert.NoError(t, err)
			replied <- reply
		}()
		rig.Await(t, "the poll", func() bool { return d.DB.Row(t, "SELECT ultimo FROM espejo_sondeo") != "0" })

		require.Zero(t, d.Process(rig.Reservaciones).Terminate(t))
		assert.Equal(t, []any{}, (<-replied).Require(t, http.StatusOK).Get("data.items"))
		assert.NotContains(t, d.Process(rig.Reservaciones).Log(t), "did not finish in time")
	})
}

func TestAComparisonThatWaitsTooLongIsToldToRetry(t *testing.T) {
	t.Parallel()
	db := dbtest.MySQL(t).WithPortal(t)
	d := rig.Start(t, rig.Together, db, rig.Settings{"REPLICACION_CATALOGOS_LOCK_TIMEOUT": "1"})
	require.NoError(t, db.Write(t.Context(), func(tx *database.Tx) error {
		require.NoError(t, tx.Exec("LOCK TABLES rsv_extras WRITE").Error)
		assert.Equal(t, "contencion", d.Post(t, rig.Comparar, rig.Catalogue(t)).Require(t, http.StatusConflict).Text("motivo"))
		return tx.Exec("UNLOCK TABLES").Error
	}))
	d.Post(t, rig.Comparar, rig.Catalogue(t)).Require(t, http.StatusOK)
}
