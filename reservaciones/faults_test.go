package reservaciones_test

import (
	"bytes"
	"io"
	"maps"
	"net"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/incident"
)

func TestAFaultMidwayStoresNothingAndShowsNothingInternal(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		trigger := "CREATE TRIGGER averia BEFORE INSERT ON espejo_ventas FOR EACH ROW SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'disco_roto'"
		if c.db.SQLite() {
			trigger = "CREATE TRIGGER averia BEFORE INSERT ON espejo_ventas BEGIN SELECT RAISE(FAIL, 'disco_roto'); END"
		}
		c.db.Script(t, trigger)
		r := c.refuses(envelope.ErrTechnical, func() reply { return c.call("reservaciones", "llave-uno", order()) })
		assert.Equal(t, "NO_GUARDADO", r.Progreso.Principal)
		assert.NotRegexp(t, "disco_roto|espejo_", r.Body)
		logged := c.Logs.FilterField(zap.String("id", r.Error.Reference)).All()
		require.Len(t, logged, 1)
		assert.Contains(t, logged[0].ContextMap()["error"], "disco_roto")

		c.db.Script(t, "DROP TRIGGER averia")
		assert.False(t, c.ok(c.call("reservaciones", "llave-uno", order())).Datos.Duplicado)
	})
}

func TestALockThatLastsIsRetryableAndHoldsUpNoRead(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		c.ok(c.call("reservaciones", "llave-uno", order()))
		c.ok(c.sell("T-1", "1001", 5))
		releaseRooms := c.db.Hold(t, "UPDATE rsv_tipohabitacion SET tipoHabitacionOrden = 'C' WHERE idTipoHabitacion = 1")
		releasePoints := func() {}
		if !c.db.SQLite() { // there the first holds the whole file
			releasePoints = c.db.Hold(t, "UPDATE espejo_saldos SET saldo = saldo")
		}
		calls := []func() reply{
			func() reply { return c.call("reservaciones", "llave-dos", order()) },
			func() reply { return c.sell("T-2", "1001", 5) },
			func() reply { return c.call("reservaciones", "llave-uno", order()) },
			func() reply { return c.sell("T-1", "1001", 5) },
			func() reply { return c.quote(order()) },
			func() reply { return c.read(1) },
		}
		replies := atOnce(len(calls), func(i int) reply { return calls[i]() })
		require.ErrorIs(t, replies[0].Error, envelope.ErrBusy)
		require.ErrorIs(t, replies[1].Error, envelope.ErrTechnical, "a till retries no 409")
		for _, r := range replies[2:] {
			c.ok(r)
		}
		releaseRooms()
		releasePoints()
		assert.False(t, c.ok(calls[0]()).Datos.Duplicado)
		assert.Equal(t, 10, c.ok(calls[1]()).Data.Saldo)
	})
}

// cutter stands between Espejo and MySQL. Armed with some texts, it waits for a connection that sends
// each in turn, and then keeps the server's answer to the last from it.
type cutter struct {
	texts atomic.Pointer[[]string]
}

func (x *cutter) arm(texts ...string) { x.texts.Store(&texts) }

// before returns a copy of db whose settings lead through the cutter.
func (x *cutter) before(t *testing.T, db *dbtest.Database) *dbtest.Database {
	network, addr := "tcp", net.JoinHostPort(db.Settings["DB_HOST"], db.Settings["DB_PORT"])
	if socket := db.Settings["DB_SOCKET"]; socket != "" {
		network, addr = "unix", socket
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if server, err := net.Dial(network, addr); err == nil {
				go x.relay(client, server)
			}
		}
	}()
	through := *db
	through.Settings = maps.Clone(db.Settings)
	delete(through.Settings, "DB_SOCKET")
	through.Settings["DB_HOST"], through.Settings["DB_PORT"], _ = net.SplitHostPort(listener.Addr().String())
	return &through
}

func (x *cutter) relay(client, server net.Conn) {
	var cut atomic.Bool
	go func() {
		defer client.Close()
		_, _ = io.Copy(writerFunc(func(answer []byte) (int, error) {
			if cut.Load() {
				return 0, io.ErrClosedPipe
			}
			return client.Write(answer)
		}), server)
	}()
	defer server.Close()
	var seen int
	_, _ = io.Copy(writerFunc(func(statement []byte) (int, error) {
		if texts := x.texts.Load(); texts != nil && seen < len(*texts) && bytes.Contains(statement, []byte((*texts)[seen])) {
			if seen++; seen == len(*texts) {
				x.texts.Store(nil)
				cut.Store(true)
			}
		}
		return server.Write(statement)
	}), client)
}

type writerFunc func([]byte) (int, error)

func (write writerFunc) Write(p []byte) (int, error) { return write(p) }

func TestALostAnswerClaimsNoMoreThanIsKnownAndTheRetrySettlesIt(t *testing.T) {
	t.Parallel()
	var wire cutter
	c := start(t, wire.before(t, withCatalogue(t, dbtest.MySQL(t))), nil)
	book := func(key string) reply { return c.call("reservaciones", key, order()) }

	wire.arm("INSERT INTO espejo_ventas", "COMMIT")
	lost := book("llave-uno")
	require.ErrorIs(t, lost.Error, envelope.ErrUnknownFate)
	assert.Equal(t, []any{"DESCONOCIDO", true}, []any{lost.Progreso.Principal, lost.Error.Retryable})
	assert.True(t, c.ok(book("llave-uno")).Datos.Duplicado)

	wire.arm("r.reservacionNoPrivado")
	unread := book("llave-dos")
	require.ErrorIs(t, unread.Error, envelope.ErrSavedUnread)
	assert.Equal(t, "GUARDADO", unread.Progreso.Principal)
	assert.Equal(t, "GUARDADO Pendiente", c.ok(c.read(unread.Error.Booking)).standing())

	wire.arm("INSERT INTO espejo_ventas")
	require.ErrorIs(t, book("llave-tres").Error, envelope.ErrTechnical)
	assert.False(t, c.ok(book("llave-tres")).Datos.Duplicado)
	assert.Equal(t, []int{3, 3}, []int{count(t, c.db, "rsv_reservacion"), count(t, c.db, "rsv_replicacion")})

	id := c.booked(paidOnline.with(doc{"llegada": "2028-02-01", "salida": "2028-02-02"}))
	wire.arm("INSERT INTO espejo_pagos", "COMMIT")
	require.ErrorIs(t, c.pay(id, "llave-pago", "1.00", "CONFIRMADO").Error, envelope.ErrUnknownFate)
	assert.Equal(t, "GUARDADO/EN_REVISION Pendiente!", c.pay(id, "llave-pago", "1.00", "CONFIRMADO").standing())
	assert.Equal(t, "PAGO_NO_VERIFICADO", c.AwaitReport(t, incident.NeedsPerson, c.markOf(id)).Cause)

	wire.arm("INSERT INTO espejo_puntos", "COMMIT")
	require.ErrorIs(t, c.sell("T-1", "1001", 40).Error, envelope.ErrUnknownFate)
	again := c.ok(c.sell("T-1", "1001", 40)).Data
	assert.Equal(t, []any{true, 40}, []any{again.Duplicado, again.Saldo})
}
