package e2e

import (
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

// recovers waits for a condition, and logs how long that took: docs/databases.md has the promised limits.
func recovers(t *testing.T, what string, done func() bool) {
	t.Helper()
	began := time.Now()
	rig.Await(t, what, done)
	t.Logf("%s: %.1f s", what, time.Since(began).Seconds())
}

func TestWritesAndReadsFollowAFailover(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	rig.Each(t, func(t *testing.T, layout rig.Layout) {
		primary, replica := dbtest.Replicated(t)
		db := primary.Database(t).WithPortal(t)
		relay := db.As(t, dbtest.ManualGrant).Relayed(t)
		d := rig.Start(t, layout, relay.Database)
		d.Post(t, rig.Aplicar, rig.Catalogue(t)).Require(t, http.StatusOK)
		key, revoked := d.Key(t, "sitio"), d.Key(t, "sitio")
		d.Book(t, key, "antes-del-cambio", rig.Booking(t)).Require(t, http.StatusOK)

		dbtest.Promote(t, primary, replica)
		relay.LeadTo(replica)
		d.Run(t, "keys", "revoke", revoked.ID).OK(t)
		var id string
		recovers(t, "writes", func() bool {
			sold := d.Book(t, key, "tras-el-cambio", rig.Booking(t))
			id = sold.Text("datos.idReservacion")
			return sold.Status == http.StatusOK
		})
		recovers(t, "reads", func() bool {
			return d.API(t, key, http.MethodGet, "reservaciones/"+id, nil).Status == http.StatusOK &&
				d.API(t, revoked, http.MethodGet, "ping", nil).Status == http.StatusUnauthorized
		})
		recovers(t, "every connection", func() bool {
			return db.Row(t, "SELECT COUNT(*) FROM information_schema.PROCESSLIST WHERE USER = ?", relay.Config.Username) == "0"
		})
		d.Post(t, rig.Entrante, rig.Reservation(t)).Require(t, http.StatusOK)
		assert.Equal(t, "3", db.On(t, replica).Row(t, "SELECT COUNT(*) FROM rsv_reservacion"))
	})
}

func TestASaleWhoseConnectionGoesDarkFreesItsRoomType(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	db := dbtest.MySQL(t).WithPortal(t)
	relay := db.Relayed(t)
	d := rig.Start(t, rig.Together, relay.Database)
	d.Post(t, rig.Aplicar, rig.Catalogue(t)).Require(t, http.StatusOK)
	key := d.Key(t, "sitio")

	relay.GoDarkAt("a oscuras")
	lost := d.Request(t, http.MethodPost, "/api/v1/reservaciones", rig.Booking(t).Set("notas", "a oscuras"))
	lost.Header.Set("Authorization", "Bearer "+key.Key)
	lost.Header.Set("Idempotency-Key", "venta-perdida")
	go func() { _, _ = rig.Try(lost) }()
	rig.Await(t, "the sale's insert", relay.Dark)
	d.Process(rig.Reservaciones).Kill() // only the server can end the transaction now
	d.Start(t)

	require.Equal(t, "AGENDA_OCUPADA", d.Book(t, key, "venta-siguiente", rig.Booking(t)).Text("error.codigo"))
	recovers(t, "a sale, after one that waited 5 s", func() bool { return d.Book(t, key, "venta-siguiente", rig.Booking(t)).Status == http.StatusOK })
	assert.Equal(t, "1", db.Row(t, "SELECT COUNT(*) FROM rsv_reservacion"))
}

func TestABurstStaysWithinDBConexionesAndGivesThemBack(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	db := dbtest.Options{Accounts: true}.OwnServer(t).Database(t).WithPortal(t)
	account := db.As(t, dbtest.ManualGrant)
	d := rig.Start(t, rig.Together, account, rig.Settings{"DB_CONEXIONES": "33"})
	d.Post(t, rig.Aplicar, rig.Catalogue(t)).Require(t, http.StatusOK)
	d.Post(t, rig.Entrante, rig.Reservation(t)).Require(t, http.StatusOK)
	connections := func(condition string) int {
		return len(db.Rows(t, "SELECT ID FROM information_schema.PROCESSLIST WHERE USER = ? AND "+condition, account.Config.Username))
	}

	commit := db.Hold(t, "SELECT 1 FROM rsv_reservacion FOR UPDATE")
	var burst sync.WaitGroup
	for version := range 40 {
		request := d.Signed(t, http.MethodPost, rig.Entrante, rig.Reservation(t).Set("replicaVersion", 10+version))
		burst.Go(func() { _, _ = rig.Try(request) })
	}
	const replicationsShare = 10
	rig.Await(t, "the burst to fill its pool", func() bool { return connections("COMMAND <> 'Sleep'") >= replicationsShare })
	assert.LessOrEqual(t, connections("TRUE"), 33)
	commit()
	burst.Wait()
	recovers(t, "idle connections given back", func() bool { return connections("TRUE") <= 6 })
}
