package reservaciones_test

import (
	"database/sql"
	"fmt"
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/status"
	"github.com/espejo-replica/espejo/reservaciones/internal/replicatest"
)

// forbid gives the portal a trigger that refuses, and returns the way to lift it.
func (c *club) forbid(event, table string) (lift func()) {
	body := "SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'temporada cerrada'"
	if c.db.SQLite() {
		body = "BEGIN SELECT RAISE(ABORT, 'temporada cerrada'); END"
	}
	c.db.Exec(c.t, fmt.Sprintf("CREATE TRIGGER regla BEFORE %s ON %s FOR EACH ROW %s", event, table, body))
	return func() { c.db.Exec(c.t, "DROP TRIGGER regla") }
}

func TestATriggersRefusalIsNoFaultOnAnyRoute(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		lift := c.forbid("INSERT", "rsv_reservacionhabitacion")
		assert.NotContains(t, c.refuses(envelope.ErrInconsistent, func() reply { return c.book(order()) }).Body, "temporada")
		assert.Contains(t, c.Open(incident.Unexpected)[0].Message, "temporada cerrada")
		lift()

		id, held := c.booked(order()), c.booked(onHold)
		lift = c.forbid("INSERT", "rsv_replicacion")
		c.refuses(envelope.ErrInconsistent, func() reply { return c.report(held, "ch_1", total, "CONFIRMADO") })
		assert.Equal(t, []string{fmt.Sprintf("apartado %d pago_sin_registrar: ch_1-%[1]d", held)}, c.reviews())
		lift()

		lift = c.forbid("UPDATE", "rsv_reservacion")
		refused := c.call("/reservaciones/replicacion/veredicto", "", doc{"idReplicacion": 1, "idReservacion": id, "estado": "SIN_CUPO"})
		assert.Equal(t, []any{http.StatusUnprocessableEntity, 1, 0}, []any{refused.Status, len(c.Open(incident.DatabaseRefused)), c.Raised(incident.NoRooms)})
		lift()
		c.verdict(id, "OK")
		c.AwaitClearance(t, incident.DatabaseRefused, "1")
	})
}

func TestARoomOrAPackagePricedAtNothingIsNotSold(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		c.db.Exec(t, "UPDATE rsv_extraprecio SET extraPrecioImporte = 0")
		assert.Equal(t, total, c.ok(c.quote(order(room(doc{"extras": []doc{{"idExtra": 1}}})))).Datos.Importe)
		c.db.Script(t, `UPDATE rsv_tipohabitacionprecio SET tipoHabitacionPrecioImporte = 0;
			UPDATE rsv_tipohabitacionpaquete SET tipoHabitacionPaqueteImporte = 0 WHERE tipoHabitacionPaqueteAnioAplicacion = 2028`)
		for _, line := range []doc{room(nil), room(doc{"idPaquete": 12})} {
			c.refuses(envelope.ErrUnconfigured, func() reply { return c.book(order(line)) })
		}
	})
}

func TestACopyWithoutItsStateFileSkipsAThousandIDs(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		c.booked(order())
		c.handOut()
		require.NoError(t, c.Stop())
		assert.Equal(t, 2, start(t, c.db, nil).booked(order()))
		moved := start(t, c.db, map[string]string{dbtest.StateFolder: t.TempDir()})
		assert.Equal(t, []any{1003, "1003"}, []any{moved.booked(order()), moved.markOf(1003)})

		unwritable := start(t, c.db, map[string]string{dbtest.StateFolder: os.DevNull})
		assert.Contains(t, unwritable.call(status.Path, "", nil).Body, status.StateFile)
	})
}

func TestAMembersNoteStaysOutOfTheLog(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		c.ok(c.call(fmt.Sprint("reservaciones/", c.booked(order()), "/solicitudes"), "solicitud-1", doc{"tipo": "CANCELAR", "notas": "me operan"}))
		assert.Contains(t, c.Open(incident.MemberRequest)[0].Private, "me operan")
		assert.NotContains(t, fmt.Sprint(c.Logs.All()), "me operan")
	})
}

func TestReadsThatCannotBeServedAreShedAndHoldUpNoSale(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	c := start(t, withCatalogue(t, dbtest.MySQL(t)), nil)
	locker, err := sql.Open("mysql", c.db.DSN()) // a table's lock outlasts a commit, so it needs a connection that can be closed
	require.NoError(t, err)
	defer locker.Close()
	_, err = locker.ExecContext(t.Context(), "LOCK TABLES rsv_extraprecio WRITE") // which a stay without extras does not read
	require.NoError(t, err)
	replies := make(chan reply)
	for range 5 {
		go func() { replies <- c.with(peer.Caller{Public: true}).call("catalogo", "", nil) }()
	}
	for range 4 {
		require.ErrorIs(t, (<-replies).Error, envelope.ErrRate)
	}
	c.ok(c.call("disponibilidad?llegada=2027-12-30&salida=2028-01-02", "", nil))
	c.ok(c.read(c.booked(order())))
	require.NoError(t, locker.Close())
	c.ok(<-replies)
}

func TestReleasingAnIntegrationsHoldsLeavesThoseWithMoney(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		agency := c.as("agencia")
		own, unpaid, doubted := c.booked(onHold), agency.booked(onHold), agency.booked(onHold)
		agency.ok(agency.report(doubted, "ch_1", total, "INCIERTO"))
		_, output := runAt(t, c.db, c.clock, "", "payments", "release", "agencia")
		assert.Equal(t, "Holds released: 1. Holds left because they have money: 1.\n", output)
		assert.Equal(t, []string{"Pendiente", "Cancelado", "Pendiente"},
			[]string{c.read(own).Datos.Estado, agency.read(unpaid).Datos.Estado, agency.read(doubted).Datos.Estado})
	})
}

func TestTheSameStayNeverBecomesATwinWhileItsVerdictIsDue(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *replicatest.Portal) {
		p.Book("Procesando", 7, 1)
		p.Expect("409 maestria_portal", "entrante", replicatest.Snapshot(8))
		p.Expect("200", "entrante", replicatest.Snapshot(9).With(replicatest.Body{replicatest.Header + "reservacionFechaLlegada": "2027-03-01"}))
	})
}

func TestAHeldSnapshotIsPrunedWithTheHistoryAndThatIsTold(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *replicatest.Portal) {
		p.Clock.Advance(-401 * 24 * time.Hour)
		p.Expect("422 membresia_no_localizada", "entrante", replicatest.Snapshot(8).With(replicatest.Body{replicatest.Header + "membresiaNo": "4242"}))
		require.NoError(t, p.Stop())
		later := replicatest.Start(t, p.DB, nil)
		require.Eventually(t, func() bool { return count(t, p.DB, "espejo_retenidas") == 0 }, patience, pause)
		open := later.Open(incident.UnknownMember)
		require.Len(t, open, 1)
		assert.Equal(t, "sin_retener", open[0].Cause)
	})
}
