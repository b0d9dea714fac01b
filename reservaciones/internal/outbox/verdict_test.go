package outbox_test

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/reservaciones/internal/replicatest"
)

const (
	veredicto     = "veredicto"
	remoteID      = "idReservacionRemoto"
	contradictory = "409 veredicto_contradictorio"

	first  booking = 1
	second booking = 2
)

var absent = replicatest.Absent

// pointers gives those of a booking's room, package and extra.
func pointers(t *testing.T, p *portal, b booking) string {
	t.Helper()
	return p.DB.Row(t, `SELECT idReservacionHabitacionPrivado, idReservacionHabitacionPaquetePrivado, idReservacionHabitacionExtraPrivado
		FROM rsv_reservacionhabitacion JOIN rsv_reservacionhabitacionpaquete USING (idReservacionHabitacion)
		JOIN rsv_reservacionhabitacionextra USING (idReservacionHabitacion) WHERE idReservacion = ?`, b.ID())
}

func TestEachVerdictOnEachMark(t *testing.T) {
	const accepted, rejected, failed = "Replicado|Reservado|Privado", "SinCupo|Rechazado|Portal", "Error|Pendiente|Portal"
	cases := []struct{ before, verdict, outcome, after, incident string }{
		{"Procesando|Pendiente|Portal", "OK", "200", accepted, ""},
		{"Procesando|Pendiente|Portal", "SIN_CUPO", "200", rejected, "E4 sin_cupo"},
		{"Procesando|Pendiente|Portal", "ERROR", "200", failed, "E5 veredicto"},
		{"Pendiente|Pendiente|Portal", "OK", "200", accepted, ""},
		{"Procesando|Cancelado|Portal", "OK", "200", accepted, "E7 reservacion_revivida"},

		{accepted, "OK", "200 sin_cambios", "", ""},
		{rejected, "SIN_CUPO", "200 sin_cambios", "", ""},
		{failed, "ERROR", "200 sin_cambios", "", ""},

		{failed, "OK", "200", accepted, ""},
		{rejected, "OK", "200", accepted, "E7 reservacion_revivida"},
		{"Descartado|Cancelado|Portal", "OK", "200", accepted, "E7 reservacion_revivida"},

		{accepted, "SIN_CUPO", contradictory, "", "E6 marca_cerrada"},
		{accepted, "ERROR", contradictory, "", "E6 marca_cerrada"},
		{rejected, "ERROR", contradictory, "", "E6 marca_cerrada"},
		{failed, "SIN_CUPO", contradictory, "", "E6 marca_cerrada"},
		{"Descartado|Cancelado|Portal", "SIN_CUPO", contradictory, "", "E6 marca_cerrada"},
		{"Descartado|Cancelado|Portal", "ERROR", contradictory, "", "E6 marca_cerrada"},

		{"Procesando|Cancelado|Privado", "OK", "200", "Replicado|Cancelado|Privado", ""},
		{"Procesando|Reservado|Privado", "SIN_CUPO", "200", "SinCupo|Reservado|Privado", "E6 maestria_privado"},
		{"Procesando|Reservado|Privado", "ERROR", "200", "Error|Reservado|Privado", "E5 veredicto"},
	}
	replicatest.Each(t, func(t *testing.T, p *portal) {
		for i, c := range cases {
			b, before := booking(1+i), strings.Split(c.before, "|")
			standing := func(states string) string {
				if strings.HasSuffix(states, "Privado") {
					return fmt.Sprint(states, "|", b.Pointer())
				}
				return states + "|NULL"
			}
			p.Book(before[0], 1, b)
			p.Set(b, fmt.Sprintf("reservacionEstado = '%s', reservacionMaestro = '%s', idReservacionPrivado = %s",
				before[1], before[2], strings.Split(standing(c.before), "|")[3]))
			dump := p.Dump()

			assert.Equal(t, c.outcome, p.Post(veredicto, b.Verdict(c.verdict)).Outcome(), c)
			assert.Equal(t, strings.Replace(c.incident, " ", fmt.Sprintf(" %d ", b.Mark()), 1), strings.Join(p.NewIncidents(), ", "), c)
			if c.after == "" {
				assert.Equal(t, dump, p.Dump(), c)
			} else {
				assert.Equal(t, standing(c.after), p.Standing(b), c)
			}
		}
	})
}

func TestAVerdictKeepsItsDetailsOnTheMark(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Book("Pendiente", 0, first, second)
		p.Get("pendientes")
		reply := p.Expect("200", veredicto, first.Verdict("SIN_CUPO").With(body{"tiposSinCupo": []any{1, "2"}, "mensaje": strings.Repeat("ñ", 1001)}))
		assert.JSONEq(t, `{"idReplicacion": 101, "idReservacion": 201, "replicacionEstado": "SinCupo"}`, string(reply.Data))
		p.Expect("200", veredicto, second.Verdict("OK").With(body{"tiposSinCupo": []int{1}, "mensaje": body{}, "idReplicacion": "102", "mapeo": []int{}}))
		assert.Equal(t, []string{"[1,2]|" + strings.Repeat("ñ", 1000) + "|NULL|1|NULL", "NULL|NULL|NULL|1|70412"}, p.DB.Rows(t,
			`SELECT REPLACE(replicacionTiposSinCupo, ' ', ''), replicacionMensaje, replicacionLeaseHasta, replicacionFechaCierre >= replicacionFechaAlta,
			reservacionNoPrivado FROM rsv_replicacion JOIN rsv_reservacion USING (idReservacion) ORDER BY idReplicacion`))
		assert.Contains(t, p.AwaitReport(t, incident.NoRooms, "101").Message, "Es de la membresía 1001.")
	})
}

func TestAfterOKTheFrontDeskEditsTheSameRows(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Book("Procesando", 1, first)
		p.Expect("200", veredicto, first.Verdict("OK"))
		p.Expect("200", "entrante", replicatest.Snapshot(first.Pointer()).Version(1))
		assert.Equal(t, "610001|720001|830001", pointers(t, p, first))
		assert.Equal(t, "301|Activo", p.DB.Row(t, "SELECT idReservacionHabitacion, reservacionHabitacionEstado FROM rsv_reservacionhabitacion"))
	})
}

func TestMasteryPassesOnlyWithAPointerAndTheReverseChannel(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Book("Procesando", 1, first, second, 3)
		p.Expect("200", veredicto, first.Verdict("OK").With(body{remoteID: nil, "reservacionNoRemoto": ""}))
		assert.Equal(t, "Replicado|Reservado|Portal|NULL", p.Standing(first))

		off := replicatest.Start(t, p.DB, map[string]string{"REPLICACION_INVERSA_HABILITADA": "false"})
		off.Expect("200", veredicto, second.Verdict("OK"))
		assert.Equal(t, "Replicado|Reservado|Portal|500002", p.Standing(second))
		assert.Equal(t, "NULL|NULL|NULL", pointers(t, p, second))
		off.Expect("200", veredicto, booking(3).Verdict("OK").With(body{"mapeo": "not even read"}))
	})
}

func TestMapeoSkipsItsBadEntriesOneByOne(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Book("Procesando", 1, first, second, 3)
		p.DB.Exec(t, "UPDATE rsv_reservacionhabitacion SET idReservacion = 201 WHERE idReservacionHabitacion = 303")
		link := func(portal, private int) body { return body{"portal": portal, "privado": private} }
		p.Expect("200", veredicto, first.Verdict("OK").With(body{"mapeo": body{"habitaciones": []body{
			link(302, 7).With(body{"extras": []body{link(502, 7)}}),
			link(301, 8).With(body{"paquetes": []body{link(402, 1), link(403, 2)}, "extras": []body{link(501, 3), link(501, 4)}}),
			link(303, 8).With(body{"extras": []body{link(503, 3)}}),
		}}}))
		assert.Equal(t, "Replicado|Reservado|Privado|500001", p.Standing(first))
		assert.Equal(t, "NULL|NULL|NULL", pointers(t, p, second))
		assert.Equal(t, []string{"301|8|3", "302|NULL|NULL", "303|NULL|3"}, p.DB.Rows(t, `SELECT idReservacionHabitacion, idReservacionHabitacionPrivado,
			idReservacionHabitacionExtraPrivado FROM rsv_reservacionhabitacion JOIN rsv_reservacionhabitacionextra USING (idReservacionHabitacion) ORDER BY 1`))
		assert.Contains(t, p.AwaitReport(t, incident.Contradiction, "101").Message,
			"(5): habitación 302 → 7, habitación 303 → 8, paquete 402 → 1, paquete 403 → 2, extra 501 → 4.")
	})
}

func TestMapeoSkipsWhatCannotBeRead(t *testing.T) {
	const room, none = "mapeo.habitaciones.0.", "NULL|NULL|NULL"
	replicatest.Each(t, func(t *testing.T, p *portal) {
		for i, c := range []struct {
			path           string
			value          any
			pointers, told string
		}{
			{room + "privado", nil, "NULL|720001|830001", ""},
			{room + "portal", absent, none, ""},
			{room + "paquetes.0.privado", 0, "610001|NULL|830001", ""},
			{room + "extras", "x", "610001|720001|NULL", ""},
			{room + "extras", make([]any, 150), "610001|720001|NULL", "(150): " + room + "extras.0, "},
			{"mapeo.habitaciones", body{"a": 1}, none, ""},
			{"mapeo", 5, none, ""},
		} {
			b := booking(1 + i)
			p.Book("Procesando", 1, b)
			p.Expect("200", veredicto, b.Verdict("OK").With(body{c.path: c.value}))
			assert.Equal(t, fmt.Sprint("Replicado|Reservado|Privado|", b.Pointer()), p.Standing(b), c.path)
			assert.Equal(t, c.pointers, pointers(t, p, b), c.path)
			assert.Contains(t, p.AwaitReport(t, incident.Contradiction, fmt.Sprint(b.Mark())).Message, cmp.Or(c.told, "(1): "+c.path+"."))
		}
	})
}

func TestMapeoTakesFilteredLists(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Book("Procesando", 1, first)
		p.Expect("200", veredicto, first.Verdict("OK").With(body{"mapeo.habitaciones": body{"3": body{
			"portal": 301, "privado": 6, "paquetes": body{"1": body{"portal": 401, "privado": 7}}, "extras": body{"2": body{"portal": 501, "privado": 8}},
		}}}))
		assert.Equal(t, "6|7|8", pointers(t, p, first))
		assert.Empty(t, p.NewIncidents())
	})
}

func TestOptionalFieldsNeverRefuseANo(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		var b booking
		for _, c := range []struct {
			sent      any
			fullTypes string
		}{
			{0, "NULL"}, {-1, "NULL"}, {"x", "NULL"}, {false, "NULL"}, {body{}, "NULL"}, {body{"a": 1}, "NULL"},
			{body{"1": 2, "3": "1"}, "[2,1]"}, {append(make([]any, 150), 0, 2), "[2]"},
		} {
			odd := body{remoteID: c.sent, "reservacionNoRemoto": c.sent, "tiposSinCupo": c.sent, "mapeo": c.sent, "mensaje": c.sent}
			b += 2
			p.Book("Procesando", 1, b, b+1)
			p.Expect("200", veredicto, b.Verdict("SIN_CUPO").With(odd))
			p.Expect("200", veredicto, (b + 1).Verdict("ERROR").With(odd))
			assert.Equal(t, []string{"SinCupo|Rechazado|Portal|NULL", "Error|Pendiente|Portal|NULL"}, []string{p.Standing(b), p.Standing(b + 1)})
			assert.Equal(t, c.fullTypes, p.DB.Row(t, "SELECT REPLACE(replicacionTiposSinCupo, ' ', '') FROM rsv_replicacion WHERE idReplicacion = ?", b.Mark()))
			assert.Equal(t, []string{fmt.Sprint("E4 ", b.Mark(), " sin_cupo"), fmt.Sprint("E5 ", b.Mark()+1, " veredicto")}, p.NewIncidents())
		}
		p.Book("Procesando", 1, first)
		twice := `{"idReplicacion": 101, "idReservacion": 201, "idReservacionRemoto": 1, "idReservacionRemoto": 2, "mapeo": 1, "mapeo": 1, "estado": "ERROR"}`
		assert.Equal(t, "200", p.Call(t.Context(), veredicto, []byte(twice)).Outcome())
	})
}

func TestARemoteIDBelongsToOneReservation(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Book("Procesando", 1, first, second)
		p.Expect("200", veredicto, first.Verdict("OK"))
		p.Expect(contradictory, veredicto, first.Verdict("OK").With(body{remoteID: 9}))
		p.Expect("200 sin_cambios", veredicto, first.Verdict("OK").With(body{remoteID: absent}))
		assert.Equal(t, contradictory, p.Post(veredicto, second.Verdict("OK").With(body{remoteID: first.Pointer()})).Outcome())
		assert.Equal(t, "Error|Pendiente|Portal|NULL", p.Standing(second))
		assert.Equal(t, "NULL|NULL|NULL", pointers(t, p, second))
		assert.Equal(t, []string{"E6 101 otro_id_remoto", "E6 102 id_remoto_ocupado"}, p.NewIncidents())
	})
}

func TestVerdictsThatRaceTakeEffectOnce(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		copies := []*portal{p, replicatest.Start(t, p.DB, nil)}
		race := func(verdictOf func(i int) body) []string {
			outcomes := make([]string, 6)
			var senders sync.WaitGroup
			for i := range outcomes {
				senders.Go(func() { outcomes[i] = copies[i%2].Post(veredicto, verdictOf(i)).Outcome() })
			}
			senders.Wait()
			return slices.Sorted(slices.Values(outcomes))
		}
		oneWins := func(others string) []string { return append([]string{"200"}, slices.Repeat([]string{others}, 5)...) }
		p.Book("Procesando", 1, 1, 2, 3, 4, 5, 6, 7)
		assert.Equal(t, oneWins("200 sin_cambios"), race(func(int) body { return first.Verdict("OK") }))
		assert.Equal(t, oneWins(contradictory), race(func(i int) body { return booking(2 + i).Verdict("OK").With(body{remoteID: 9}) }))
	})
}

func TestAVerdictThatCannotHaveItsLockIs503(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		b := startBare(t, replicatest.Seed(t, db))
		b.Book("Procesando", 1, first)
		commit := db.Hold(t, "UPDATE rsv_reservacionhabitacionextra SET idExtra = 1")
		b.Expect("503 interno", veredicto, first.Verdict("OK"))
		commit()
		b.Expect("200", veredicto, first.Verdict("OK"))
		assert.Empty(t, b.NewIncidents())
	})
}

func TestIncidentsOutliveALostReplyToTheCommit(t *testing.T) {
	t.Parallel()
	relay := replicatest.Seed(t, dbtest.MySQL(t)).Relayed(t)
	b := startBare(t, relay.Database)
	b.Book("Pendiente", 0, first, second)
	mend := relay.LoseCommits()
	assert.Equal(t, "503 interno", b.Post(veredicto, first.Verdict("SIN_CUPO")).Outcome())
	mend()
	b.Expect("200 sin_cambios", veredicto, first.Verdict("SIN_CUPO"))

	b.Set(second, "idMembresia = 999")
	mend = relay.LoseCommits()
	assert.Equal(t, "503 interno", b.Get("pendientes").Outcome())
	mend()
	assert.Empty(t, offered(t, b.Get("pendientes")))
	assert.Equal(t, []string{"E4 101 sin_cupo", "E5 102 ilegible"}, b.NewIncidents())
}

func TestAnUnusableVerdictRaisesE1UntilAGoodOneComes(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Book("Procesando", 1, first, second)
		for _, wrong := range []body{{"idReplicacion": 7}, {"idReservacion": 7}, {"idReservacion": second.ID()}} {
			p.Expect("422 replicacion_desconocida", veredicto, first.Verdict("OK").With(wrong))
		}
		bad := body{"idReservacion": absent, "estado": "ok", remoteID: 0, "reservacionNoRemoto": -1}
		reply := p.Expect("422 contrato", veredicto, first.Verdict("OK").With(bad))
		assert.ElementsMatch(t, slices.Collect(maps.Keys(bad)), slices.Collect(maps.Keys(reply.Errors)))
		assert.Equal(t, []string{"E1 7 veredicto", "E1 101 veredicto", "E1 101 veredicto", "E1 101 veredicto"}, p.NewIncidents())

		p.Expect("200", veredicto, first.Verdict("ERROR"))
		p.AwaitClearance(t, incident.Malformed, "101")
		p.Expect("200", veredicto, first.Verdict("OK"))
		p.AwaitClearance(t, incident.ErrorVerdict, "101")
	})
}

// FuzzVeredicto holds the rule above all others: bad data never gets a 5xx.
func FuzzVeredicto(f *testing.F) {
	for _, seed := range []body{
		first.Verdict("OK"), second.Verdict("OK").With(body{remoteID: first.Pointer()}), first.Verdict("ERROR").With(body{"mensaje": "\x00'"}),
		first.Verdict("SIN_CUPO").With(body{"tiposSinCupo": []int{1, 2}, "mapeo": []int{}}), {},
		first.Verdict("SIN_CUPO").With(body{remoteID: 0, "tiposSinCupo": body{"1": 1, "4": nil}}),
		first.Verdict("OK").With(body{"mapeo.habitaciones": body{"2": body{"portal": 301, "privado": nil, "extras": body{"1": 5}}}}),
	} {
		f.Add(seed.JSON())
	}
	portals := replicatest.Both(f)
	for _, p := range portals {
		p.Book("Procesando", 1, first, second)
	}
	f.Fuzz(func(t *testing.T, sent []byte) {
		for _, p := range portals {
			reply := p.Call(t.Context(), veredicto, append([]byte{}, sent...))
			require.Contains(t, []int{http.StatusOK, http.StatusConflict, http.StatusUnprocessableEntity}, reply.Code, reply.Outcome())
			if p.Logs.TakeAll(); reply.Code == http.StatusOK {
				p.DB.Script(t, "UPDATE rsv_replicacion SET replicacionEstado = 'Procesando'; UPDATE rsv_reservacion SET reservacionMaestro = 'Portal'")
			}
		}
	})
}

func TestAVerdictReadsColumnsThatThePortalSpellsInAnotherCase(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Book("Procesando", 1, 1)
		p.DB.Script(t, `ALTER TABLE rsv_reservacion RENAME COLUMN reservacionMaestro TO RESERVACIONMAESTRO;
			ALTER TABLE rsv_replicacion RENAME COLUMN replicacionEstado TO REPLICACIONESTADO`)
		p.Set(1, "reservacionMaestro = 'Privado'")
		p.Expect("200", "veredicto", booking(1).Verdict("SIN_CUPO"))
		assert.Equal(t, "SinCupo|Pendiente|Privado|NULL", p.Standing(1))
	})
}
