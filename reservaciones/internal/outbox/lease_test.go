package outbox_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/reservaciones/internal/replicatest"
)

func TestAReplyStopsAtFourMebibytesAndLeasesOnlyWhatItSends(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		b := startBare(t, replicatest.Seed(t, db))
		b.Book("Pendiente", 0, 1, 2, 3, 4, 5)
		// 4,096 extras take 1.4 MB. The first three bookings are few enough rows to be read, but too many bytes.
		for room, doublings := range map[int]int{301: 12, 302: 11, 303: 13, 304: 15} {
			for range doublings {
				const columns = "idReservacionHabitacion, idExtra, reservacionHabitacionExtraCantidad, reservacionHabitacionExtraImporte," +
					" reservacionHabitacionExtraFechaInicio, reservacionHabitacionExtraFechaFin, reservacionHabitacionExtraNoDias, reservacionHabitacionExtraTipoPersona"
				db.Exec(t, "INSERT INTO rsv_reservacionhabitacionextra ("+columns+") SELECT "+columns+
					" FROM rsv_reservacionhabitacionextra WHERE idReservacionHabitacion = ?", room)
			}
		}
		reply := b.Get("pendientes")
		assert.Equal(t, []string{"101#1", "102#1"}, offered(t, reply))
		assert.Less(t, len(reply.Data), 4<<20)
		assert.Equal(t, "3", db.Row(t, "SELECT COUNT(*) FROM rsv_replicacion WHERE replicacionEstado = 'Pendiente' AND replicacionIntentos = 0"))
		assert.Equal(t, "2", db.Row(t, "SELECT COUNT(*) FROM espejo_historial"))
		for _, alone := range []string{"103#1", "104#1", "105#1"} {
			assert.Equal(t, []string{alone}, offered(t, b.Get("pendientes")))
		}
	})
}

// story gives a booking's history, each entry as "tipo actor campo=despues…".
func story(t *testing.T, p *portal, b booking) (entries []string) {
	t.Helper()
	var shown struct {
		Historial []struct {
			Tipo, Actor string
			Cambios     []struct {
				Campo   string
				Despues any
			}
		}
	}
	require.NoError(t, json.Unmarshal([]byte(p.Run(0, fmt.Sprint("reservations show --json --portal ", b.ID()))), &shown))
	for _, entry := range shown.Historial {
		line := fmt.Appendf(nil, "%s %.9s", entry.Tipo, entry.Actor)
		for _, change := range entry.Cambios {
			line = fmt.Append(line, " ", change.Campo, "=", change.Despues)
		}
		entries = append(entries, string(line))
	}
	return entries
}

func TestEveryChangeOfAMarkIsInTheHistoryOnce(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		const delivered = "entregada recepcion marca.estado=Procesando marca.intentos=1"
		p.Book("Pendiente", 0, 1, 2, 3, 4)
		p.Set(3, "idMembresia = 999")
		p.Get("pendientes")
		for range 2 {
			p.Post(veredicto, first.Verdict("OK"))
			p.Post(veredicto, second.Verdict("SIN_CUPO").With(body{"tiposSinCupo": []int{1}}))
			p.Post(veredicto, booking(4).Verdict("OK").With(body{"idReservacionRemoto": first.Pointer()}))
			p.Run(0, "outbox retry 103")
		}
		p.Run(0, "outbox discard 103")
		p.Run(0, "outbox discard 103")
		assert.Equal(t, "Descartada por un operador.", p.DB.Row(t, "SELECT replicacionMensaje FROM rsv_replicacion WHERE idReplicacion = 103"))

		assert.Equal(t, []string{delivered, "veredicto recepcion reservacionEstado=Reservado idReservacionPrivado=500001 reservacionNoPrivado=70412 reservacionMaestro=Privado" +
			" habitaciones[1].idReservacionHabitacionPrivado=610001 habitaciones[1].paquetes[1].idReservacionHabitacionPaquetePrivado=720001" +
			" habitaciones[1].extras[1].idReservacionHabitacionExtraPrivado=830001 marca.estado=Replicado"}, story(t, p, 1))
		assert.Equal(t, []string{delivered, "veredicto recepcion reservacionEstado=Rechazado marca.estado=SinCupo marca.tiposSinCupo=[1]"}, story(t, p, 2))
		assert.Equal(t, []string{
			"cambiada espejo marca.estado=Error", "operador operador: marca.estado=Pendiente", "operador operador: reservacionEstado=Cancelado marca.estado=Descartado",
		}, story(t, p, 3))
		assert.Equal(t, []string{delivered, "veredicto recepcion marca.estado=Error"}, story(t, p, 4))
	})
}

func TestAMarksMessageFitsItsColumnsCharacterSet(t *testing.T) {
	t.Parallel()
	db := replicatest.Seed(t, dbtest.MySQL(t))
	db.Script(t, "ALTER TABLE rsv_replicacion MODIFY replicacionMensaje varchar(12) CHARSET ascii")
	p := replicatest.Start(t, db, nil)
	p.Book("Pendiente", 0, 1, 2, 3)
	p.Set(first, "idMembresia = 999")
	p.Get("pendientes")
	p.Expect("200", veredicto, second.Verdict("ERROR").With(body{"mensaje": "Pastel 🎂"}))
	p.Run(0, "outbox discard 103")
	assert.Equal(t, []string{"Su membres?a", "Pastel ?", "Descartada p"}, db.Rows(t, "SELECT replicacionMensaje FROM rsv_replicacion ORDER BY idReplicacion"))
}

func TestOnlyAnOnlineBookingHasItsPayment(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Book("Pendiente", 0, 1, 2, 3, 4)
		p.DB.Script(t, `INSERT INTO espejo_ventas (idReservacion, idReplicacion, integracion, llave)
				VALUES (201, 101, 'sitio', 'a'), (202, 102, 'sitio', 'b'), (203, 103, 'sitio', 'c');
			INSERT INTO espejo_seguimiento (idReservacion, idMembresia, idHabitacion, llegada, marcaAlta, vencida, total, cambios, enLinea)
				SELECT idReservacion, 1, 0, '2027-03-12', replicacionFechaAlta, 0, 0, 0, idReservacion < 203 FROM rsv_replicacion WHERE idReservacion <= 203;
			UPDATE rsv_reservacion SET reservacionImporte = 9270.50;
			INSERT INTO espejo_pagos (idReservacion, tipo, referencia, importe, estado) VALUES (201, 'PAGO', 'ref "1"', 9270.50, 'CONFIRMADO')`)
		var data struct {
			Items []struct{ Pago json.RawMessage }
		}
		require.NoError(t, json.Unmarshal(p.Get("pendientes").Data, &data))
		require.Len(t, data.Items, 4)
		assert.JSONEq(t, `{"estado": "CONFIRMADO", "importe": 9270.5, "saldo": 0, "referencia": "ref \"1\""}`, string(data.Items[0].Pago))
		assert.JSONEq(t, `{"estado": "PENDIENTE", "importe": 0, "saldo": 9270.5, "referencia": null}`, string(data.Items[1].Pago))
		assert.Nil(t, data.Items[2].Pago)
		assert.Nil(t, data.Items[3].Pago)
	})
}
