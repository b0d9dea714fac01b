package reservaciones_test

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/judge"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/internal/staff"
	"github.com/espejo-replica/espejo/internal/wire"
	"github.com/espejo-replica/espejo/reservaciones"
	"github.com/espejo-replica/espejo/reservaciones/internal/replicatest"
)

// fuzzClubs runs target on a club over each kind of database. Each has booking 1 and the till sale "T-1".
func fuzzClubs(f *testing.F, seeds []string, target func(t *testing.T, c *club, input string)) {
	f.Helper()
	var clubs []*club
	for _, db := range []*dbtest.Database{dbtest.SQLite(f), dbtest.MySQL(f)} {
		c := start(f, withCatalogue(f, db), map[string]string{wire.MembersSwitch: "true"})
		require.Equal(f, 1, c.book(order()).Datos.IDReservacion)
		require.Equal(f, http.StatusOK, c.call("tx", "", doc{"id_externo": "T-1", "fan": "1001", "importe": 1000000}).Status)
		clubs = append(clubs, c.with(peer.Caller{AllMembers: true}))
	}
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		for _, shared := range clubs {
			c := *shared
			c.t = t
			target(t, &c, input)
			c.Logs.TakeAll()
		}
	})
}

// accepted requires a success, or else a final refusal that says why.
func (r reply) accepted(t *testing.T) bool {
	t.Helper()
	if r.Status != http.StatusOK {
		require.Contains(t, []int{http.StatusBadRequest, http.StatusNotFound, http.StatusConflict}, r.Status, r.Body)
		require.True(t, r.Error.Code != "" && r.Error.Message != "" && !r.Error.Retryable, r.Body)
	}
	return r.Status == http.StatusOK
}

func FuzzCalendarQuery(f *testing.F) {
	fuzzClubs(f, []string{
		"desde=2027-12-30&hasta=2028-01-02", "desde=2027-01-01&hasta=2028-01-02&idTipoHabitacion=1", "desde=0000-01-01&hasta=0000-01-02",
		"desde=9999-12-30&hasta=9999-12-31", "desde=%zz;hasta=2028-02-30&idTipoHabitacion=-1",
	}, func(t *testing.T, c *club, query string) {
		r := c.call("calendario?"+query, "", nil)
		if !r.accepted(t) {
			return
		}
		var sheet struct {
			Datos struct {
				Tipos []struct{ Noches []struct{ Fecha string } }
			}
		}
		require.NoError(t, json.Unmarshal([]byte(r.Body), &sheet))
		asked, _ := url.ParseQuery(query)
		for _, roomType := range sheet.Datos.Tipos {
			require.LessOrEqual(t, len(roomType.Noches), 366)
			for _, night := range roomType.Noches {
				require.True(t, max(asked.Get("desde"), today.Format(time.DateOnly)) <= night.Fecha && night.Fecha < asked.Get("hasta"), night.Fecha)
			}
		}
	})
}

func FuzzPagingQueries(f *testing.F) {
	fuzzClubs(f, []string{
		"membresiaNo=1001", "membresiaNo=1001&limite=1&despues=2028-01-01_7", "membresiaNo=+1001&limite=200&despues=2",
		"membresiaNo=1001&despues=0000-99-99_9999999999", "membresiaNo=%ff%00%f0%9f%8e%82&limite=99999999999999999999", "%;",
	}, func(t *testing.T, c *club, query string) {
		if list := c.call("reservaciones?"+query, "", nil); list.accepted(t) {
			require.Nil(t, list.Datos.Siguiente, "there is only one")
		}
		if points := c.call("puntos?"+query, "", nil); points.accepted(t) {
			require.Len(t, points.Datos.MembresiaNo, len("1001"))
		}
	})
}

func FuzzEventsQuery(f *testing.F) {
	fuzzClubs(f, []string{"", "limite=1&despues=AAAAAAAAAAAAAAAAAAAAAA", "despues=f_________9__________w&limite=201", "limite=-1&%"}, func(t *testing.T, c *club, query string) {
		// The first wait counts, so no input holds the target up.
		if r := c.call("eventos?wait=0&"+query, "", nil); r.accepted(t) {
			var page struct{ Datos struct{ Cursor string } }
			require.NoError(t, json.Unmarshal([]byte(r.Body), &page))
			require.True(t, c.call("eventos?despues="+page.Datos.Cursor, "", nil).accepted(t), "its cursor is followed")
		}
	})
}

func FuzzRequestBody(f *testing.F) {
	fuzzClubs(f, []string{
		`{"tipo": "CANCELAR", "notas": " ñ 🎂 \u0000"}`, `{"tipo": "CAMBIAR", "llegada": "2028-03-01", "salida": "2028-03-04"}`,
		`{"tipo": "CAMBIAR", "llegada": "9999-12-30", "salida": "9999-12-31", "notas": []}`, "{\"tipo\": \"CANCELAR\", \"notas\": \"\xff\"}", "[]",
	}, func(t *testing.T, c *club, body string) {
		before := c.read(1).Datos.Solicitud
		if r := c.call("reservaciones/1/solicitudes", rand.Text(), body); r.accepted(t) {
			require.Equal(t, "Pendiente ABIERTA", r.Datos.Estado+" "+r.Datos.Solicitud.Estado)
		} else {
			require.Equal(t, before, c.read(1).Datos.Solicitud, "a refusal stores nothing")
		}
	})
}

func FuzzRefundBody(f *testing.F) {
	fuzzClubs(f, []string{
		`{"id_externo": "D-1", "venta": "T-1", "importe": "$1,500.50"}`, `{"id_externo": 7, "venta": "T-1", "importe": 1e7}`,
		`{"id_externo": "🎂 ", "venta": "T-1", "importe": "0,01"}`, `{"id_externo": "D-2", "venta": "t-1 ", "importe": -1}`, "null",
	}, func(t *testing.T, c *club, body string) {
		balance := func() string { return c.db.Row(t, "SELECT saldo FROM espejo_saldos") }
		before, _ := strconv.Atoi(balance())
		r := c.call("tx/devolucion", "", body)
		r.accepted(t)
		require.True(t, r.Data.Puntos <= 0 && before+r.Data.Puntos >= 0, r.Body)
		require.Equal(t, strconv.Itoa(before+r.Data.Puntos), balance())
	})
}

func FuzzMoneyBodies(f *testing.F) {
	fuzzClubs(f, []string{
		`{"referencia": "re_1", "pago": "ch_1", "importe": "600.00", "tipo": "REEMBOLSO"}`, `{"referencia": 7, "pago": "🎂 ", "importe": 1e12, "tipo": "CONTRACARGO"}`,
		`{"id_externo": "C-1", "fan": "1001", "puntos": 200}`, `{"id_externo": "C-2", "fan": "1001", "puntos": 2147483647}`,
		`{"llegada": "2028-03-01", "salida": "2028-03-04"}`, `{"llegada": "9999-12-30", "salida": "9999-12-31"}`, "null",
	}, func(t *testing.T, c *club, body string) {
		for _, route := range []string{"reservaciones/1/reembolsos", "reservaciones/1/cotizacion", "tx/canje"} {
			r := c.call(route, rand.Text(), body)
			r.accepted(t)
			require.True(t, r.Data.Puntos <= 0 && r.Data.Saldo >= 0, r.Body)
		}
		require.Equal(t, "0.00", c.read(1).Datos.Pagado, "a refund counts only once its payment does")
	})
}

func FuzzAgentCalls(f *testing.F) {
	fuzzClubs(f, []string{
		`{"membresias": [{"membresiaNo": "007", "membresiaNombre": "Peña 🎂", "membresiaCorreo": "a@b", "membresiaEstado": "Inactivo"}, {"membresiaNo": "007 "}]}`,
		`{"enTurno": true, "demora": 1e9, "cargadas": -1, "comparadoEn": "2027-12-20T21:00:00Z", "problemas": [{"causa": "lectura"}]}`,
		`{"retirado": true}`, "despues=2147483648", "sinPuntero", "despues=%zz", "null",
	}, func(t *testing.T, c *club, input string) {
		for _, r := range []reply{c.call(wire.Membresias.Path, "", input), c.call(wire.Agente.Path, "", input), c.call(wire.Inventario.Path+"?"+input, "", nil)} {
			require.Contains(t, []int{http.StatusOK, http.StatusUnprocessableEntity}, r.Status, r.Body)
		}
	})
}

func FuzzHoldMinutes(f *testing.F) {
	fuzzClubs(f, []string{"15", `"120"`, "1e0", "121", "0", "null", "-1", "1.5", "9223372036854775808", `1, "pagoEnLinea": false`}, func(t *testing.T, c *club, minutes string) {
		r := c.book(fmt.Sprintf(`{"membresiaNo": "1002", "llegada": "2027-12-30", "salida": "2027-12-31",
			"habitaciones": [{"idTipoHabitacion": 2, "adultos": 2}], "pagoEnLinea": true, "apartarMinutos": %s}`, minutes))
		if !r.accepted(t) {
			return
		}
		if r.Datos.ApartadaHasta != nil {
			deadline, err := time.Parse(time.RFC3339, *r.Datos.ApartadaHasta)
			require.NoError(t, err)
			require.WithinRange(t, deadline, today.Add(time.Minute), today.Add(120*time.Minute))
		}
		require.Equal(t, "Cancelado", c.cancel(r.Datos.IDReservacion).Datos.Estado)
	})
}

func FuzzSearchBox(f *testing.F) {
	fuzzClubs(f, []string{
		"1", "Folio #70412", "socio no. 1001", "999999999999999999", "marca 4294967296", "30 de diciembre", "31/12/9999", "0000-01-01", "30/02/27",
		"sócio 10", "%_\\'", "🎂\xff\x00",
	}, func(t *testing.T, c *club, text string) {
		for _, query := range []staff.Query{{Text: text}, {Member: text}, {Event: "vendida", From: text, To: text}, {Event: text}} {
			found, err := tryAsConsole(c, staff.Search, query)
			if !errors.As(err, new(staff.Refusal)) {
				require.NoError(t, err, "%+v", query)
				require.LessOrEqual(t, len(found.Rows), 1, "the club has one reservation")
			}
		}
	})
}

// Whatever PHP was sent and answered, a judge gives findings or says that it cannot tell.
func FuzzJudges(f *testing.F) {
	routes, booking := []wire.Route{wire.Entrante, wire.Estado, wire.Pendientes, wire.Veredicto}, replicatest.Booking(1)
	f.Add(uint8(0), true, replicatest.Snapshot(7).JSON(), []byte(`{"success": true, "data": {"idReservacionPortal": "1"}}`))
	f.Add(uint8(0), false, replicatest.Snapshot(8).With(replicatest.Body{"reservacion.membresiaNo": "🎂"}).JSON(), []byte("<html>"))
	f.Add(uint8(0), false, replicatest.Snapshot(8).JSON(), []byte(`{"success": true}`))
	f.Add(uint8(1), true, []byte("ids=7,8"), []byte(`{"data": {"items": [{"idReservacionPrivado": 7, "reservacionVersionReplica": "3"}, null, []]}}`))
	f.Add(uint8(2), true, []byte("wait=1"), []byte(`{"data": {"items": [{"idReplicacion": 101, "habitaciones": [{}]}, {"idReplicacion": 99999999999}]}}`))
	f.Add(uint8(3), true, booking.Verdict("OK").JSON(), []byte(`{"data": []}`))
	portals := replicatest.Both(f)
	for _, p := range portals {
		p.Expect("200", "entrante", replicatest.Snapshot(7))
		p.Book("Pendiente", 0, booking)
	}
	service := reservaciones.Service()
	hear, err := service.Judge(settings.Source{{wire.ReverseSwitch: "true"}})
	require.NoError(f, err)
	limits := portal.NewSchema(nil, service.Needs).Limits()
	f.Fuzz(func(t *testing.T, route uint8, accepted bool, sent, answered []byte) {
		exchange := judge.Exchange{
			Route: routes[int(route)%len(routes)], Request: &http.Request{URL: &url.URL{RawQuery: string(sent)}},
			At: today, Status: http.StatusUnprocessableEntity, Body: sent, Reply: answered,
		}
		if accepted {
			exchange.Status = http.StatusOK
		}
		for _, p := range portals {
			err := p.DB.Snapshot(t.Context(), func(tx *database.Tx) error {
				findings, err := hear(judge.Case{Exchange: exchange, Tx: tx, Limits: limits})
				for _, finding := range findings {
					require.True(t, finding.Kind != "" && finding.Detail != "" && len(finding.Remedy) > 0, "%+v", finding)
				}
				return err
			})
			if err != nil {
				require.ErrorAs(t, err, new(judge.Unjudged))
			}
		}
	})
}
