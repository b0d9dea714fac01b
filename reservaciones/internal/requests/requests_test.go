package requests_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/replicatest"
	"github.com/espejo-replica/espejo/reservaciones/internal/requests"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

// openIncidents is a monitor's view: the message of each open incident, by subject.
type openIncidents map[string]string

// A process is one copy's inbox, on a portal with the PHP bookings 1 and 2.
type process struct {
	*replicatest.Portal
	t     *testing.T
	log   *history.Log
	inbox *requests.Inbox
}

func eachProcess(t *testing.T, test func(t *testing.T, p *process)) {
	t.Helper()
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		portal, _ := replicatest.StartBare(t, replicatest.Seed(t, db), func(replicatest.Parts) {})
		portal.Book("Replicado", 1, 1, 2)
		portal.Set(1, "reservacionNoPrivado = 70412")
		test(t, (&process{Portal: portal, t: t}).another())
	})
}

func (p *process) another() *process {
	other := &process{Portal: p.Portal, t: p.t, log: history.New(p.Clock)}
	other.inbox = requests.New(p.DB.DB, p.DB.DB, other.log)
	return other
}

var (
	cancel = requests.Ask{Kind: requests.Cancel}
	change = requests.Ask{Kind: requests.Change, Arrival: "2027-03-19", Departure: "2027-03-21", Notes: "Boda"}
)

func (p *process) ask(b replicatest.Booking, ask requests.Ask) {
	p.t.Helper()
	require.NoError(p.t, p.DB.Write(p.t.Context(), func(tx *database.Tx) error {
		header, err := store.Lock(tx, b.ID())
		if err != nil {
			return err
		}
		return p.inbox.Open(tx, header, "sitio", ask)
	}))
}

func (p *process) watch() { assert.NoError(p.t, p.inbox.CloseAnswered(p.t.Context())) }

func (p *process) open() openIncidents {
	open := openIncidents{}
	require.NoError(p.t, p.inbox.Condition().Holds(p.t.Context(), func(report incident.Report) {
		open[report.Subject] = strings.TrimSpace(report.Message + " " + report.Private)
	}))
	return open
}

// latest is "id tipo estado motivo", or empty.
func (p *process) latest(b replicatest.Booking) string {
	p.t.Helper()
	found, err := requests.Latest(p.DB.Read(p.t.Context()), 201, 202)
	require.NoError(p.t, err)
	r := found[b.ID()]
	switch {
	case r == nil:
		return ""
	case r.Reason == nil:
		return fmt.Sprint(r.ID, " ", r.Kind, " ", r.State)
	}
	return fmt.Sprint(r.ID, " ", r.Kind, " ", r.State, " ", *r.Reason)
}

func (p *process) actors() []string {
	return p.DB.Rows(p.t, "SELECT actor FROM espejo_historial WHERE tipo = 'solicitud' ORDER BY id")
}

func TestARequestReplacesTheOpenOneAndIsAttendedByItsDates(t *testing.T) {
	eachProcess(t, func(t *testing.T, p *process) {
		before := p.Dump()
		p.ask(1, cancel)
		p.ask(1, change)
		require.Equal(t, before, p.Dump())
		require.Equal(t, openIncidents{"2": "Solicitud 2 (CAMBIAR). La membresía 1001 tiene la reservación con folio 70412, del 2027-03-12 al 2027-03-15, " +
			"y pide cambiarla para llegar el 2027-03-19 y salir el 2027-03-21. " +
			"El portal no tiene el precio de esas fechas, y no se sabe si hay cupo. Notas del socio: «Boda»"}, p.open())
		require.Empty(t, p.latest(2))

		p.Set(1, "reservacionFechaSalida = '2027-03-21'")
		p.watch()
		require.Equal(t, "2 CAMBIAR ABIERTA", p.latest(1))
		p.Set(1, "reservacionFechaLlegada = '2027-03-19'")
		p.watch()
		require.Equal(t, "2 CAMBIAR ATENDIDA", p.latest(1))
		require.Empty(t, p.open())
		require.Equal(t, []string{"sitio", "sitio", "espejo"}, p.actors())
	})
}

func TestOfSeveralCopiesOneClosesARequestAndTheOneThatReportedItResolvesIt(t *testing.T) {
	eachProcess(t, func(t *testing.T, p *process) {
		p.ask(1, cancel)
		p.Set(1, "reservacionEstado = 'Cancelado'")
		var running sync.WaitGroup
		for range 4 {
			running.Go(p.another().watch)
		}
		running.Wait()
		require.Equal(t, "1 CANCELAR ATENDIDA", p.latest(1))
		require.Equal(t, []string{"sitio", "espejo"}, p.actors())
		p.watch()
		require.Empty(t, p.open())
	})
}

func TestAnOpenRequestIsReportedAgainAfterARestartAndResolvedWhenDenied(t *testing.T) {
	eachProcess(t, func(t *testing.T, p *process) {
		p.ask(2, change)
		p = p.another()
		p.watch()
		require.Contains(t, p.open()["1"], "la reservación 202 del portal, aún sin folio")
		require.Regexp(t, `1 +2026-08-18 16:58:09 +- +202 +1001 +CAMBIAR 2027-03-19 to 2027-03-21 +ABIERTA +Boda`, p.Run(0, "requests list"))

		p.Run(2, "requests deny 1")
		require.Contains(t, p.Run(1, "requests deny 9 --reason Lleno"), "there is no request 9")
		p.Run(0, "requests deny 1 --reason Lleno")
		p.Run(0, "requests deny 1 --reason Lleno")
		require.Contains(t, p.Run(1, "requests deny 1 --reason Otro"), "already DENEGADA")
		p.watch()
		require.Empty(t, p.open())
		require.Equal(t, "1 CAMBIAR DENEGADA Lleno", p.latest(2))
		require.Equal(t, []string{"sitio", string(history.Shell())}, p.actors())
		require.JSONEq(t, "[]", p.Run(0, "requests list --json"))
		require.Contains(t, p.Run(0, "requests list --all --json"), `"motivo": "Lleno"`)
		require.Contains(t, p.Run(0, "reservations show --portal 202"), "solicitud[1].estado: ABIERTA -> DENEGADA")

		p.ask(1, cancel)
		require.NoError(t, requests.Prune(t.Context(), p.DB.DB, time.Now().AddDate(9, 0, 0)))
		require.Equal(t, []string{"2"}, p.DB.Rows(t, "SELECT id FROM espejo_solicitudes"))
	})
}

func TestARequestDoesNotPassToAnotherReservationThatTakesItsID(t *testing.T) {
	eachProcess(t, func(t *testing.T, p *process) {
		p.ask(1, cancel)
		p.ask(2, cancel)
		p.Set(1, "idMembresia = 2")
		require.NoError(t, p.DB.Write(t.Context(), func(tx *database.Tx) error {
			made := store.Reservation{Header: store.Header{ID: 202, MemberID: 1}}
			return p.log.Record(tx, history.Entry{Kind: history.Received, Numbers: history.Of(made.Header, ""), Changes: history.Diff(nil, &made)})
		}))
		require.Empty(t, p.latest(1)+p.latest(2))
		p.watch()
		require.Empty(t, p.open())
		require.Equal(t, []string{"sitio", "sitio"}, p.actors())
	})
}
