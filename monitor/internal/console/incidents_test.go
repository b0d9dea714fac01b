package console_test

import (
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/staff"
	"github.com/espejo-replica/espejo/monitor/internal/incidents"
)

func knowingNoRooms(w *world) {
	w.known = map[staff.Ref]staff.Identity{{By: staff.ByPortal, Number: 20417}: {Member: "1004", Name: "Ana Peña", Folio: 70412}}
}

func TestASearchFindsWholeNumbersAndAnySpelling(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		s := newSite(t, db, nil)
		s.set(knowingNoRooms)
		s.report(t, 0, incident.Report{Code: "R2", Subject: "a_b", Message: "Núñez, socio 1004: el cobro de 510077.50 no existe en el portal, y está al 100%."})
		s.report(t, 0, strangers(509100, 1000)...) // 2 to 1001, which leave the first beyond one batch
		s.report(t, 0, noRooms)
		session := s.login(t, password, "").session
		for text, want := range map[string]string{
			"1004": "2: 1002 1", "PEÑA": "1: 1002", "pena": "1: 1002", "NUÑEZ": "1: 1", "núñ": "1: 1", "folio 70412": "1: 1002",
			"reservacion 510077": "1: 979", "510077.50": "1: 1", "51007": "0: ", "2027-04-05": "1: 1002", "e4": "1: 1002", "R4 510099": "1: 1001",
			"Reservación rechazada por falta de cupo": "1: 1002", "El socio no existe en el portal · 509100": "1: 2", "aviso del sistema privado": "1: 1",
			"R4": "1000: 1001 1000 999", "el socio no existe en el portal": "1000: 1001 1000 999", "a_b": "1: 1", "%": "0: ",
		} {
			page := s.ask(t, session, "/incidencias?texto="+url.QueryEscape(text), "")
			ids := page.all(`class="tenue">#(\d+)`)
			require.Equal(t, want, strings.ReplaceAll(page.all(`<h1>([\d,]+)`)[0], ",", "")+": "+strings.Join(ids[:min(3, len(ids))], " "), text)
		}
	})
}

func TestAnIncidentNamesItsReservation(t *testing.T) {
	t.Parallel()
	s := newSite(t, dbtest.SQLite(t), nil)
	s.set(func(w *world) {
		knowingNoRooms(w)
		w.known[staff.Ref{By: staff.ByPrivate, Number: 7}] = staff.Identity{Member: "1001", Name: "Otro", Folio: 9}
	})
	s.report(t, 0, noRooms,
		incident.Report{Code: incident.OtherMember, Context: map[string]string{"idReservacionPrivado": "7", "membresiaNo": "1002", "reservacionNo": "8"}},
		incident.Report{Code: "R2", Context: map[string]string{"idReservacion": "20417"}}, // the front desk's own id
	)
	const link = `class="reservacion" href="([^<]*)`
	session, named := s.login(t, password, "").session, `/reservaciones/portal/20417">Folio 70412 · Ana Peña · socio 1004`
	require.Equal(t, []string{`/reservaciones/privado/7">Folio 8 · Socio 1002`, named}, s.ask(t, session, "/incidencias", "").all(link))
	require.Equal(t, []string{named}, s.ask(t, session, "/incidencias/1", "").all(link))
}

func TestOnlyTheIncidentsThatWereShownChange(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		s := newSite(t, db, nil)
		s.report(t, 0, strangers(500000, 6)...)
		must := func(_ int, err error) { require.NoError(t, err) }
		must(s.store.Silence(t.Context(), incidents.Filter{IDs: []int64{3}}, time.Hour))
		const list = "/incidencias?estado=abierta"
		session := s.login(t, password, "").session
		form := s.ask(t, session, list, "").form("accion=reconocer")

		must(s.store.Silence(t.Context(), incidents.Filter{IDs: []int64{3}}, 0))
		must(s.store.Resolve(t.Context(), incidents.Filter{IDs: []int64{6}}))
		s.report(t, 0, noRooms)
		require.Equal(t, "Hecho: 4 incidencias cambiaron. El resto (1) ya se había reconocido o resuelto.", s.told(t, session, s.ask(t, session, list, form)))
		require.Equal(t, []string{"7", "3"}, s.ask(t, session, list, "").all(`class="tenue">#(\d+)`))
	})
}

func TestAFormActsOnceOnAnyCopyAndEachSendingIsToldTheCount(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		copies := []*site{newSite(t, db, nil), newSite(t, db, nil)}
		s := copies[0]
		s.report(t, 0, strangers(500000, 600)...)
		session := s.login(t, password, "").session
		page := s.ask(t, session, "/incidencias", "")
		question := s.ask(t, session, "/incidencias", page.form("accion=resolver"))
		require.Contains(t, question.body, "¿Dar por resueltas 600 incidencias?")
		replies := make([]answer, 4)
		var clicks sync.WaitGroup
		for i := range replies {
			clicks.Go(func() {
				replies[i] = copies[i%2].ask(t, session, "/incidencias", question.form("accion=resolver&confirmado=1"))
			})
		}
		clicks.Wait()
		for _, reply := range replies {
			require.Equal(t, "Hecho: 600 incidencias cambiaron.", s.told(t, session, reply))
		}
		require.Equal(t, "Hecho: 0 incidencias cambiaron. El resto (600) ya se había reconocido o resuelto.",
			s.told(t, session, s.ask(t, session, "/incidencias", page.form("accion=reconocer"))), "another button is another action")
	})
}

func TestAFormThatFailedCanBeSentAgain(t *testing.T) {
	t.Parallel()
	s := newSite(t, dbtest.SQLite(t), nil)
	s.report(t, 0, noRooms)
	session := s.login(t, password, "").session
	form := s.ask(t, session, "/incidencias/1", "").form("accion=resolver")
	s.db.Exec(t, "ALTER TABLE espejo_incidencias_turno RENAME TO apartada")
	require.Equal(t, http.StatusServiceUnavailable, s.ask(t, session, "/incidencias/1", form).status)
	s.db.Exec(t, "ALTER TABLE apartada RENAME TO espejo_incidencias_turno")
	require.Equal(t, "Hecho: la incidencia cambió.", s.told(t, session, s.ask(t, session, "/incidencias/1", form)))
}

func TestOnlyAListOfAWholeCodeSilencesThoseYetToCome(t *testing.T) {
	t.Parallel()
	s := newSite(t, dbtest.SQLite(t), nil)
	s.report(t, 0, strangers(500000, 2)...)
	session := s.login(t, password, "").session
	press := func(list, button string) string {
		return s.told(t, session, s.ask(t, session, list, s.ask(t, session, list, "").form(button)))
	}
	require.Equal(t, "Hecho: 2 incidencias cambiaron.", press("/incidencias?codigo=R4&texto=4417", "accion=silenciar&duracion=1h"))
	s.report(t, 0, strangers(500002, 1)...)
	require.Equal(t, map[incidents.State]int{incidents.Silenced: 2, incidents.Open: 1}, s.states(t))

	const rule = " Las R4 que lleguen hasta el 13/03/2027 00:40 tampoco se avisarán."
	require.Equal(t, "Hecho: 3 incidencias cambiaron."+rule, press("/incidencias?codigo=R4", "accion=silenciar&duracion=8h"))
	require.Equal(t, "Hecho: 0 incidencias cambiaron. El resto (3) ya se había resuelto o tenía un silencio más largo."+rule,
		press("/incidencias?codigo=R4", "accion=silenciar&duracion=1h"))
	s.report(t, 0, strangers(500003, 1)...)
	require.Equal(t, map[incidents.State]int{incidents.Silenced: 4}, s.states(t))

	require.Equal(t, "Hecho: 4 incidencias cambiaron.", press("/incidencias?codigo=R4", "accion=reactivar"))
	s.report(t, 0, strangers(500004, 1)...)
	require.Equal(t, map[incidents.State]int{incidents.Open: 5}, s.states(t))
}
