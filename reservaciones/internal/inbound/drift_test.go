package inbound_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/reservaciones/internal/drift"
	"github.com/espejo-replica/espejo/reservaciones/internal/replicatest"
)

const (
	allEqual      = "Every reservation is as Espejo left it.\n"
	laterLeaving  = "UPDATE rsv_reservacion SET reservacionFechaSalida = '2027-03-20'"
	deleteDetails = "DELETE FROM rsv_reservacionhabitacionextra; DELETE FROM rsv_reservacionhabitacionpaquete; DELETE FROM rsv_reservacionhabitacion"
)

// again is the first version's content, with its hash, under a later version.
func again(version int) replicatest.Body {
	return snapshot(10).Version(1).With(replicatest.Body{"replicaVersion": version})
}

func TestAnEditIsNamedHiddenFromEstadoAndMendedByTheSameContent(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Expect("200", entrante, again(1))
		for i, edit := range []struct{ sql, named string }{
			{laterLeaving, `reservacionFechaSalida +2027-03-15 +2027-03-20`},
			{"UPDATE rsv_reservacion SET idMembresia = 5", `membresiaNo +1001 +1005`},
			{"UPDATE rsv_reservacionhabitacion SET reservacionHabitacionEstado = 'Cancelado'", `habitaciones\[1\].reservacionHabitacionEstado +Activo +Cancelado`},
			{"DELETE FROM rsv_reservacionhabitacionextra", `habitaciones\[1\].extras\[1\].idReservacionHabitacionExtraPrivado +\d+ +-`},
			{deleteDetails, `habitaciones\[1\].idReservacionHabitacionPrivado +\d+ +-`},
			{"UPDATE rsv_reservacionhabitacionpaquete SET importeHabitacionPaquete = 1", `habitaciones\[1\].paquetes\[1\].importeHabitacionPaquete +[\d.]+ +1.00`},
			{deleteDetails + "; DELETE FROM rsv_reservacion", `\(deleted\)`},
		} {
			p.DB.Script(t, edit.sql)
			assert.Regexp(t, edit.named, p.Run(1, "reservations drift"), edit.sql)
			assert.NotContains(t, string(p.Get("estado?ids=10").Data), replicatest.Hash(1), edit.sql)
			p.Expect("200", entrante, again(i+2))
			assert.Contains(t, string(p.Get("estado?ids=10").Data), replicatest.Hash(1), edit.sql)
			assert.Equal(t, allEqual, p.Run(0, "reservations drift"), edit.sql)
		}
		assert.Contains(t, p.Run(0, "reservations show --private 10"), "reparada")
		p.Expect("200 sin_cambios", entrante, again(20))
		p.DB.Script(t, laterLeaving)
		p.Run(1, "reservations drift")
		p.Expect("409 version_obsoleta", entrante, again(19))
	})
}

func TestE18EndsWithTheRepairUnlessTheEditKeepsComing(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		cases := func() []drift.Case {
			found, err := drift.Cases(p.DB.Read(t.Context()), p.Clock.Now())
			require.NoError(t, err)
			return found
		}
		p.Expect("200", entrante, again(1))
		for repair := 1; repair <= 4; repair++ {
			p.DB.Script(t, laterLeaving)
			p.Run(1, "reservations drift")
			require.Len(t, cases(), 1)
			assert.Equal(t, repair == 4, cases()[0].Recurs)
			assert.Len(t, p.Open(incident.Drift), 1)
			p.Expect("200", entrante, again(1+repair))
			assert.Len(t, p.Open(incident.Drift), repair/4)
		}
		p.Clock.Advance(25 * time.Hour)
		assert.Empty(t, cases())
	})
}

func TestWhatPHPAppliedIsTakenAsItIsAndThenWatched(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Expect("200", entrante, again(1))
		for _, unknown := range []string{laterLeaving + ", reservacionVersionReplica = 7", "DELETE FROM espejo_huellas; DELETE FROM espejo_historial"} {
			p.DB.Script(t, unknown)
			assert.Equal(t, allEqual, p.Run(0, "reservations drift"))
			p.DB.Script(t, "UPDATE rsv_reservacion SET reservacionNoHabitaciones = reservacionNoHabitaciones + 1")
			p.Run(1, "reservations drift")
		}
	})
}

func TestCommandsMakeNoDriftAndHideNone(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Expect("200", entrante, again(1))
		p.Expect("200", entrante, snapshot(11))
		p.Book("Procesando", 1, 1)
		p.Expect("200", "veredicto", replicatest.Booking(1).Verdict("OK"))
		for _, line := range []string{"move 10 1002", "unlink 11", "link 2 12", "rewind"} {
			p.Run(0, "reservations "+line)
			assert.Equal(t, allEqual, p.Run(0, "reservations drift"), line)
		}
		p.DB.Script(t, laterLeaving)
		p.Run(0, "reservations move 10 1003")
		assert.Regexp(t, `(?s)\n10 +reservacionFechaSalida.*\n12 .*\n500001 +\(edited`, p.Run(1, "reservations drift"), "the booking was PHP's, so the history lacks its dates")
	})
}

func TestArchivedStaysCanBeForgotten(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Expect("200", entrante, again(1))
		p.DB.Script(t, deleteDetails+"; DELETE FROM rsv_reservacion")
		assert.Equal(t, "Deleted reservations forgotten: 0\n", p.Run(0, "reservations forget"))
		forgotten, err := drift.ForgetDeleted(t.Context(), p.DB.DB, p.Clock.Now().AddDate(5, 0, 0))
		require.NoError(t, err)
		assert.Equal(t, 1, forgotten)
		assert.Equal(t, allEqual, p.Run(0, "reservations drift"))
	})
}

func TestARestoredDeskIsToldWhatItUndid(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Expect("200", entrante, snapshot(10).Version(4).With(replicatest.Body{"reservacion.reservacionEstado": "Cancelado"}))
		p.Expect("200", entrante, snapshot(11).Version(4))
		p.Run(0, "reservations rewind")
		p.Expect("200", entrante, snapshot(10).Version(2))
		p.Expect("200", entrante, snapshot(11).Version(2))
		p.Expect("200", entrante, snapshot(11).Version(3).With(replicatest.Body{"reservacion.reservacionNotas": "a later change"}))
		assert.Equal(t, []string{"E13 10 cambio_deshecho"}, p.NewIncidents())
	})
}

func TestOnlyANullErasesTheFolio(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		const folio = "SELECT COALESCE(reservacionNoPrivado, 0) FROM rsv_reservacion"
		p.Expect("200", entrante, snapshot(10).Version(1).With(replicatest.Body{"reservacion.reservacionNo": 77}))
		p.Expect("200", entrante, snapshot(10).Version(2).With(replicatest.Body{"reservacion.reservacionNo": replicatest.Absent}))
		assert.Equal(t, []string{"77"}, p.DB.Rows(t, folio))
		p.Expect("200", entrante, snapshot(10).Version(3).With(replicatest.Body{"reservacion.reservacionNo": nil}))
		assert.Equal(t, []string{"0"}, p.DB.Rows(t, folio))
	})
}

func TestLaravelsDatesAreFilled(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		replicatest.Seed(t, db)
		replicatest.Start(t, db, nil).Book("Procesando", 1, 1)
		for _, table := range []string{"rsv_reservacion", "rsv_reservacionhabitacion", "rsv_replicacion"} {
			db.Script(t, fmt.Sprintf("ALTER TABLE %[1]s ADD created_at datetime NULL; ALTER TABLE %[1]s ADD updated_at datetime NULL", table))
		}
		p := replicatest.Start(t, db, nil)
		dates := func(table string) []string {
			return db.Rows(t, "SELECT COALESCE(CAST(created_at AS CHAR), '-'), CAST(updated_at AS CHAR) FROM "+table+" WHERE updated_at IS NOT NULL")
		}
		p.Expect("200", "veredicto", replicatest.Booking(1).Verdict("SIN_CUPO"))
		db.Exec(t, "UPDATE rsv_reservacion SET updated_at = NULL")
		p.Expect("200", entrante, snapshot(10).Version(1))
		p.Clock.Advance(time.Second)
		p.Expect("200", entrante, snapshot(10).Version(2))
		assert.Equal(t, []string{replicatest.Began + "|2026-08-18 16:58:10"}, dates("rsv_reservacion"))
		assert.Equal(t, []string{replicatest.Began + "|" + replicatest.Began}, dates("rsv_reservacionhabitacion"))
		assert.Equal(t, []string{"-|" + replicatest.Began}, dates("rsv_replicacion"))
	})
}
