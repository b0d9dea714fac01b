package reservaciones_test

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
)

func datos(t *testing.T, r reply) string {
	t.Helper()
	var body struct{ Datos json.RawMessage }
	require.NoError(t, json.Unmarshal([]byte(r.Body), &body))
	return string(body.Datos)
}

func TestTheCatalogueListsWhatIsOnSaleFromThisYearOn(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		assert.JSONEq(t, `{
			"tipos": [
				{"idTipoHabitacion": 2, "alias": "Suite", "hotel": "Hotel 2", "maximoPersonas": null, "soloWhatsApp": false, "precios": [
					{"anio": 2027, "tipo": "Socio", "importe": "2000.00"}, {"anio": 2028, "tipo": "Socio", "importe": "2000.00"}]},
				{"idTipoHabitacion": 1, "alias": "Cabaña", "hotel": "Hotel 1", "maximoPersonas": null, "soloWhatsApp": false, "precios": [
					{"anio": 2027, "tipo": "Invitado", "importe": "1500.00"}, {"anio": 2027, "tipo": "Socio", "importe": "1000.10"},
					{"anio": 2028, "tipo": "Socio", "importe": "1100.35"}]}],
			"paquetes": [
				{"idPaquete": 12, "alias": "Fin de año", "fechaInicio": "2027-12-27", "fechaFin": "2028-01-05", "nochesMinimo": 2, "nochesMaximo": 5,
				 "reservable": true, "precioPor": "noche", "precios": [
					{"anio": 2027, "idTipoHabitacion": 1, "importe": "800.00"}, {"anio": 2028, "idTipoHabitacion": 1, "importe": "900.00"}]},
				{"idPaquete": 13, "alias": "Entre semana", "fechaInicio": null, "fechaFin": null, "nochesMinimo": null, "nochesMaximo": null,
				 "reservable": false, "precioPor": "noche", "precios": [{"anio": 2027, "idTipoHabitacion": 1, "importe": "700.00"}]}],
			"extras": [{"idExtra": 1, "alias": "Cama extra", "precios": [
				{"anio": 2027, "tipo": "Socio", "importe": "90.00"}, {"anio": 2028, "tipo": "Socio", "importe": "95.05"}]}]}`,
			datos(t, c.ok(c.call("catalogo", "", nil))))

		c.clock.Advance(12 * 24 * time.Hour)
		assert.NotContains(t, c.ok(c.call("catalogo", "", nil)).Body, `"anio":2027`)
	})
}

func TestABookingIsStoredAsThePortalReadsIt(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		const notes = `Llegan tarde 🌙 '); DROP TABLE x; -- \ ?`
		body := order(
			room(doc{"cantidad": "2", "menores": 1, "idPaquete": 12, "extras": []doc{{"idExtra": 1, "cantidad": 3, "tipoPersona": "Menor"}}}),
			room(doc{"idTipoHabitacion": 2}),
		).with(doc{"notas": notes, "importeEsperado": 11825.15, "membresiaNo": 1003, "beneficiario": "Ana Peña"})
		const statement = `"tipo": "Socio", "llegada": "2027-12-30", "salida": "2028-01-02", "importe": "11825.15", "habitaciones": [
			{"idTipoHabitacion": 1, "alias": "Cabaña", "tipo": "Socio", "idPaquete": 12, "cantidad": 2, "adultos": 2, "menores": 1, "llegada": "2027-12-30", "salida": "2028-01-02",
			 "importe": "5000.00", "extras": [
				{"idExtra": 1, "alias": "Cama extra", "cantidad": 3, "tipoPersona": "Menor", "desde": "2027-12-30", "hasta": "2028-01-02", "importe": "825.15"}],
			 "paquetes": [{"idPaquete": 12, "alias": "Fin de año", "llegada": "2027-12-30", "salida": "2028-01-02", "importe": "5000.00"}]},
			{"idTipoHabitacion": 2, "alias": "Suite", "tipo": "Socio", "idPaquete": null, "cantidad": 1, "adultos": 2, "menores": 0, "llegada": "2027-12-30", "salida": "2028-01-02",
			 "importe": "6000.00", "extras": [], "paquetes": []}]}`
		assert.JSONEq(t, "{"+statement, datos(t, c.ok(c.quote(body))))
		assert.Zero(t, count(t, c.db, "rsv_reservacion"))

		for _, r := range []reply{c.book(body), c.read(1)} {
			assert.JSONEq(t, `{"idReservacion": 1, "estado": "Pendiente", "reservacionNo": null, "duplicado": false, "membresiaNo": "1003",
				"beneficiario": "Ana Peña", "pagado": "0.00", "apartadaHasta": null, "vencida": false, "solicitud": null,
				"notas": `+strconv.Quote(notes)+", "+statement, datos(t, c.ok(r)))
			assert.Equal(t, "GUARDADO Pendiente", r.standing())
		}
		for query, want := range map[string][]string{
			`SELECT idMembresia, reservacionMaestro, reservacionImporte, reservacionNoHabitaciones, reservacionNotas
				FROM rsv_reservacion`: {"3|Portal|11825.15|3|" + notes},
			`SELECT idTipoHabitacion, reservacionHabitacionEstado, reservacionHabitacionFechaLlegada, reservacionHabitacionFechaSalida
				FROM rsv_reservacionhabitacion ORDER BY 1`: {"1|Activo|2027-12-30 15:00:00|2028-01-02 12:00:00", "2|Activo|2027-12-30 15:00:00|2028-01-02 12:00:00"},
			`SELECT idReservacionHabitacion, idPaquete, importeHabitacionPaquete FROM rsv_reservacionhabitacionpaquete`: {"1|12|5000"},
			`SELECT idReservacionHabitacion, reservacionHabitacionExtraFechaInicio, reservacionHabitacionExtraFechaFin, reservacionHabitacionExtraNoDias
				FROM rsv_reservacionhabitacionextra`: {"1|2027-12-30|2028-01-01|3"},
			`SELECT idReservacion, replicacionEstado, replicacionIntentos FROM rsv_replicacion`: {"1|Pendiente|0"},
		} {
			assert.Equal(t, want, c.db.Rows(t, query), query)
		}
	})
}

func TestEveryBadFieldIsNamedAtOnce(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		body := doc{
			"tipo": "socio", "llegada": "2028-02-30", "salida": "12/03/2028", "notas": strings.Repeat("ñ", 1001), "importeEsperado": "10.005", "pagoEnLinea": "sí",
			"habitaciones": []any{
				doc{"idTipoHabitacion": 1.5, "cantidad": 0, "menores": -1, "idPaquete": "0x0c", "extras": []any{doc{"cantidad": 1e30, "tipoPersona": "Niño"}, 7}},
				nil, room(doc{"extras": doc{}}),
			},
		}
		const missing, malformed, beyond = envelope.FieldMissing, envelope.FieldMalformed, envelope.FieldOutOfRange
		assert.Equal(t, map[string]string{
			"membresiaNo": missing, "tipo": malformed, "llegada": malformed, "salida": malformed, "notas": beyond,
			"importeEsperado": malformed, "pagoEnLinea": malformed,
			"habitaciones.0.idTipoHabitacion": malformed, "habitaciones.0.cantidad": beyond, "habitaciones.0.adultos": missing,
			"habitaciones.0.menores": beyond, "habitaciones.0.idPaquete": malformed, "habitaciones.0.extras.0.idExtra": missing,
			"habitaciones.0.extras.0.cantidad": beyond, "habitaciones.0.extras.0.tipoPersona": malformed, "habitaciones.0.extras.1": malformed,
			"habitaciones.1": malformed, "habitaciones.2.extras": malformed,
		}, c.refuses(envelope.ErrInvalid, func() reply { return c.book(body) }).badFields())

		assert.Equal(t, map[string]string{"salida": beyond}, c.book(order().with(doc{"salida": "2027-12-30"})).badFields())
		for _, notObject := range []string{`[]`, `null`, `"1001"`} {
			assert.Equal(t, map[string]string{"": malformed}, c.book(notObject).badFields())
		}
		c.booked(order().with(doc{"notas": strings.Repeat("ñ", 1000)}))
	})
}

func TestAQuoteFailsAsABookingDoes(t *testing.T) {
	stay := func(arrival, departure string, rooms ...doc) doc {
		return order(rooms...).with(doc{"llegada": arrival, "salida": departure})
	}
	suites := func(n int) doc { return room(doc{"idTipoHabitacion": 2, "cantidad": n}) }
	beds := func(n int) doc { return room(doc{"extras": slices.Repeat([]doc{{"idExtra": 1}}, n)}) }
	pack := func(id int) doc { return room(doc{"idPaquete": id}) }
	extra := func(id int) doc { return room(doc{"extras": []doc{{"idExtra": id}}}) }
	eachClub(t, func(t *testing.T, c *club) {
		c.db.Exec(t, "UPDATE wd_membresia SET membresiaEstado = 'Inactivo' WHERE membresiaNo = '1020'")
		for _, refused := range []struct {
			want   envelope.Error
			bodies []doc
		}{
			{envelope.ErrNotAllowed, []doc{stay("2027-12-19", "2027-12-21"), stay("2028-01-01", "2028-03-02"), order(suites(20), room(nil)), order(beds(50), beds(51))}},
			{envelope.ErrUnknownItem, []doc{order(room(doc{"idTipoHabitacion": 9})), order(pack(9)), order(extra(9))}},
			{envelope.ErrInactiveItem, []doc{order(room(doc{"idTipoHabitacion": 3})), order(pack(14)), order(extra(2))}},
			{envelope.ErrPackageUnfit, []doc{
				stay("2027-12-26", "2027-12-29", pack(12)), stay("2028-01-04", "2028-01-07", pack(12)), stay("2027-12-28", "2027-12-29", pack(12)),
				stay("2027-12-28", "2028-01-03", pack(12)), order(suites(1).with(doc{"idPaquete": 12})), stay("2027-12-21", "2027-12-23", pack(13)),
			}},
			{envelope.ErrUnconfigured, []doc{order().with(doc{"tipo": "Invitado"}), stay("2028-12-31", "2029-01-02")}},
			{envelope.ErrNoRooms, []doc{order(room(doc{"cantidad": 2}), room(doc{"cantidad": 2}))}},
			{envelope.ErrWrongTotal, []doc{order().with(doc{"importeEsperado": "3100.54"}), order().with(doc{"importeEsperado": 0})}},
			{envelope.ErrNoMember, []doc{order().with(doc{"membresiaNo": "01001"})}},
			{envelope.ErrInactiveMember, []doc{order().with(doc{"membresiaNo": "1020"})}},
		} {
			for _, body := range refused.bodies {
				sale := c.refuses(refused.want, func() reply { return c.book(body) })
				assert.Equal(t, sale.Body, c.quote(body).Body)
			}
		}
		for _, justWithin := range []doc{
			stay("2027-12-20", "2027-12-21"), stay("2028-01-01", "2028-03-01"), order(suites(19), room(nil)), order(beds(50), beds(50)),
			stay("2027-12-27", "2027-12-29", pack(12)), stay("2028-01-01", "2028-01-06", pack(12)), stay("2028-12-31", "2029-01-01"),
		} {
			c.ok(c.quote(justWithin))
		}
		assert.Contains(t, c.AwaitReport(t, incident.NeedsPerson, "tipo 1, 2029").Message, "«Cabaña» aún no tiene tarifa de Socio para 2029")
		assert.Contains(t, c.AwaitReport(t, incident.NeedsPerson, "tipo 1, 2028").Message, "«Cabaña» aún no tiene tarifa de Invitado para 2028")
		assert.Equal(t, 2, c.Raised(incident.NeedsPerson), "only a sale that needs a person is reported, and never a quote")
	})
}

func TestAPublicKeysQuoteDoesNotTellWhoIsAMember(t *testing.T) {
	t.Parallel()
	c := start(t, withCatalogue(t, dbtest.SQLite(t)), nil).with(peer.Caller{Public: true})
	c.db.Exec(t, "UPDATE wd_membresia SET membresiaEstado = 'Inactivo' WHERE membresiaNo = '1020'")
	for _, number := range []any{"1020", "4242", doc{}} {
		assert.Equal(t, c.ok(c.quote(order())).Body, c.quote(order().with(doc{"membresiaNo": number})).Body)
	}
}

func TestATotalPastTheColumnIsRefusedAndNotCut(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		c.db.Exec(t, "UPDATE rsv_extraprecio SET extraPrecioImporte = 9999999999999.99")
		c.refuses(envelope.ErrNotAllowed, func() reply { return c.book(order(room(doc{"extras": []doc{{"idExtra": 1, "cantidad": 9999}}}))) })
	})
}

func TestWithoutItsSettingNoPackageIsSold(t *testing.T) {
	t.Parallel()
	c := start(t, withCatalogue(t, dbtest.SQLite(t)), map[string]string{"API_PAQUETE_PRECIO": "null", "API_TIPOS_WHATSAPP": "7,2"})
	c.refuses(envelope.ErrUnconfigured, func() reply { return c.book(order(room(doc{"idPaquete": 12}))) })
	assert.Contains(t, c.AwaitReport(t, incident.NeedsPerson, "API_PAQUETE_PRECIO").Message, "API_PAQUETE_PRECIO")
	c.refuses(envelope.ErrWhatsApp, func() reply { return c.book(order(room(nil), room(doc{"idTipoHabitacion": 2}))) })
	listed := c.call("catalogo", "", nil).Body
	assert.NotContains(t, listed, `"reservable":true`)
	assert.Contains(t, listed, `"alias":"Suite","hotel":"Hotel 2","maximoPersonas":null,"soloWhatsApp":true`)
}

func TestAvailabilityChecksItsQuery(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		ask := func(query string) reply { return c.call("disponibilidad?"+query, "", nil) }
		for _, query := range []string{
			"", "llegada=2028-01-01", "llegada=2028-01-02&salida=2028-01-02", "llegada=2028-02-30&salida=2028-03-02", "llegada=%zz&salida=2028-03-02",
			"llegada=2027-12-19&salida=2027-12-22", "llegada=2028-01-01&salida=9999-12-31",
		} {
			assert.ErrorIs(t, ask(query).Error, envelope.ErrBadQuery, query)
		}
		const dates = "llegada=2028-01-01&salida=2028-01-02&idTipoHabitacion="
		for _, filter := range []string{"9", "3", "uno"} {
			assert.ErrorIs(t, ask(dates+filter).Error, envelope.ErrUnknownFilter, filter)
		}
		assert.JSONEq(t, `{"llegada": "2028-01-01", "salida": "2028-01-02", "tipos": [{"idTipoHabitacion": 1, "alias": "Cabaña", "disponibles": 3}]}`,
			datos(t, c.ok(ask(dates+"1"))))

		c.phpSale(1, 5, "2027-12-01", "2028-06-01", "Reservado", "Activo")
		assert.Equal(t, map[int]int{1: 0, 2: 40}, c.free("2028-01-01", "2028-01-02"), "what the desk overbooks is not negative")
	})
}

func TestAWaitingPollGetsANewSale(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		polled := make(chan reply)
		go func() { polled <- c.call("/reservaciones/replicacion/pendientes?wait=30", "", nil) }()
		id := c.booked(order())
		items := c.ok(<-polled).Data.Items
		require.Len(t, items, 1)
		assert.Equal(t, id, items[0].IDReservacion)
	})
}
