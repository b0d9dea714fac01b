package held_test

import (
	"encoding/json"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/app/apptest"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/reservaciones/internal/replicatest"
)

func TestTheNewestSnapshotFollowsItsCausesUntilItApplies(t *testing.T) {
	each(t, func(t *testing.T, c *club) {
		newest := stranger(7).Version(7).With(body{roomType: 9, replicatest.Header + "reservacionNotas": "la última"})
		for _, sent := range []body{stranger(7).Version(7), newest, newest, stranger(7).Version(5)} {
			c.send(noMember, sent)
		}
		c.round()
		assert.Equal(t, []string{"7|7|membresia_no_localizada"}, c.held())

		c.admit("n7")
		assert.Equal(t, []string{"7|7|catalogo_desconocido"}, c.held())
		assert.Equal(t, []string{"R9 7"}, c.incidents())

		c.DB.Exec(t, "UPDATE rsv_tipohabitacion SET idTipoHabitacion = 9 WHERE idTipoHabitacion = 2")
		c.round()
		assert.Empty(t, c.held())
		assert.Empty(t, c.incidents())
		assert.Equal(t, "7|la última", c.DB.Row(t, "SELECT reservacionVersionReplica, reservacionNotas FROM rsv_reservacion"))

		assert.JSONEq(t, `{"idReservacionPortal":1}`, string(c.send("200 sin_cambios", newest).Data))
		c.send("409 version_obsoleta", newest.With(body{"reservacionHashReplica": replicatest.Hash(99)}))
		c.send("200", newest.Version(8))
		c.send("409 version_obsoleta", newest.Version(8))
		c.send("200 sin_cambios", newest.Version(8).With(body{"replicaVersion": 9}))
		assert.Equal(t, []string{
			"rehusada|recepcion|membresia_no_localizada", "rehusada|recepcion|membresia_no_localizada",
			"rehusada|recepcion|catalogo_desconocido", "recibida|espejo|", "rehusada|recepcion|version_obsoleta", "cambiada|recepcion|",
		}, c.story(7))
	})
}

func TestOnlyAnEqualOrLaterVersionDropsIt(t *testing.T) {
	each(t, func(t *testing.T, c *club) {
		c.send(noMember, stranger(7).Version(5))
		c.send("200", snapshot(7).Version(4))
		assert.Equal(t, []string{"7|5|membresia_no_localizada"}, c.held())
		assert.Equal(t, []string{"R4 7"}, c.incidents())
		c.send("200", snapshot(7).Version(5))
		assert.Empty(t, c.held())
		assert.Empty(t, c.incidents())
	})
}

func TestAnObsoleteOneIsDroppedInSilenceMendedOrNot(t *testing.T) {
	each(t, func(t *testing.T, c *club) {
		for _, pointer := range []int{7, 8} {
			c.send("200", snapshot(pointer).Version(5))
			c.send(noMember, stranger(pointer).Version(5).With(body{"reservacionHashReplica": ""}))
		}
		c.admit("N7")
		assert.Equal(t, []string{"R4 8"}, c.incidents())
		c.Clock.Advance(5 * time.Second)
		c.round()
		assert.Empty(t, c.held())
		assert.Empty(t, c.incidents())
		c.send("409 version_obsoleta", snapshot(7).Version(5))
	})
}

func TestOnlyAnE1AboutAnEarlierVersionIsResolved(t *testing.T) {
	each(t, func(t *testing.T, c *club) {
		for pointer, malformed := range map[int]any{7: 2, 8: 4, 9: "x"} {
			for range 2 {
				c.send("422 contrato", stranger(pointer).With(body{"replicaVersion": malformed, "habitaciones": nil}))
			}
			c.send(noMember, stranger(pointer))
		}
		c.admit("N7", "N8", "N9")
		assert.Equal(t, []string{"7|3", "8|3", "9|3"}, c.versions())
		assert.Equal(t, []string{"E1 8", "E1 9"}, c.incidents())
		assert.Equal(t, []string{"rehusada|recepcion|contrato", "rehusada|recepcion|membresia_no_localizada", "recibida|espejo|"}, c.story(9))
	})
}

func TestMoveAndUnlinkLetItIn(t *testing.T) {
	each(t, func(t *testing.T, c *club) {
		for _, pointer := range []int{7, 8} {
			c.send("200", snapshot(pointer))
			c.send("422 membresia_distinta", snapshot(pointer).Version(4).With(body{member: "1002"}))
		}
		c.Run(0, "reservations move 7 1002")
		c.round()
		assert.Equal(t, []string{"E2 8"}, c.incidents())
		c.Run(0, "reservations unlink 8")
		c.round()
		assert.Empty(t, c.incidents())
		assert.Equal(t, []string{"7|2|4", "NULL|1|0", "8|2|4"},
			c.DB.Rows(t, "SELECT idReservacionPrivado, idMembresia, reservacionVersionReplica FROM rsv_reservacion ORDER BY idReservacion"))
		assert.Equal(t, []string{
			"recibida|recepcion|", "rehusada|recepcion|membresia_distinta", "operador|operador|reservations move", "cambiada|espejo|",
		}, c.story(7))
		assert.Equal(t, "operador|reservations unlink", c.DB.Row(t, "SELECT tipo, motivo FROM espejo_historial WHERE idReservacion = 2 ORDER BY id DESC LIMIT 1"))
	})
}

func TestItWaitsWhileThePortalIsMaster(t *testing.T) {
	each(t, func(t *testing.T, c *club) {
		c.Book("Procesando", 1, 1)
		c.Set(1, "idReservacionPrivado = 8")
		for _, pointer := range []int{7, 8} {
			c.send(noMember, snapshot(pointer).With(body{member: "N"}))
		}
		c.DB.Exec(t, "UPDATE wd_membresia SET membresiaNo = 'N' WHERE idMembresia = 1")
		c.round()
		c.round()
		assert.Equal(t, []string{"7|3|maestria_portal", "8|3|maestria_portal"}, c.held())
		assert.Equal(t, []string{"R4 7", "R4 8"}, c.incidents())

		c.DB.Exec(t, "UPDATE rsv_replicacion SET replicacionEstado = 'Replicado'")
		c.Run(0, "reservations handover")
		c.round()
		assert.Equal(t, []string{"7|3", "8|3"}, c.versions())
		assert.Empty(t, c.incidents())
		assert.Contains(t, c.story(8), "operador|operador|reservations handover")
	})
}

func TestAUniqueIndexOfThePortalsOwnHoldsItAndTakesNoMoreIds(t *testing.T) {
	each(t, func(t *testing.T, c *club) {
		c.DB.Exec(t, "CREATE UNIQUE INDEX uk_folio ON rsv_reservacion (idMembresia, reservacionNoPrivado)")
		for _, pointer := range []int{1, 2} {
			c.send("200", snapshot(pointer).With(body{folio: pointer}))
			assert.Regexp(t, "índice único .*(uk_folio|reservacionNoPrivado)", c.send(byRule, snapshot(10+pointer).With(body{folio: pointer})).Message)
		}
		c.send(byRule, snapshot(1).Version(4).With(body{folio: 2}))
		for range 5 {
			c.round()
		}
		assert.Equal(t, []string{"E15 1", "E15 11", "E15 12"}, c.incidents())
		assert.Equal(t, 3, c.occurrences())

		c.DB.Exec(t, "UPDATE rsv_reservacion SET reservacionNoPrivado = 3 WHERE idReservacionPrivado = 1")
		c.round()
		assert.Equal(t, []string{"1|3", "2|3", "11|3"}, c.versions())
		assert.Equal(t, "1", c.DB.Row(t, "SELECT MAX(idReservacion) <= 5 FROM rsv_reservacion"), "each refusal took at most one id, and the rounds none")
		c.dropIndex("uk_folio", "rsv_reservacion")
		c.round()
		assert.Equal(t, []string{"1|4", "2|3", "11|3", "12|3"}, c.versions())
		assert.Empty(t, c.incidents())
	})
}

func TestOtherRulesAreNamedAndTriedAFewAtATime(t *testing.T) {
	t.Parallel()
	c := start(t, replicatest.Seed(t, dbtest.MySQL(t)))
	c.DB.Script(t, `CREATE TABLE folios (folio int PRIMARY KEY);
		ALTER TABLE rsv_reservacion ADD CONSTRAINT fk_folio FOREIGN KEY (reservacionNoPrivado) REFERENCES folios (folio);
		ALTER TABLE rsv_reservacionhabitacion ADD CONSTRAINT ck_tope CHECK (reservacionHabitacionNoAdultos < 5)`)
	for pointer := 1; pointer <= 25; pointer++ {
		assert.JSONEq(t, `{"regla":"fk_folio"}`, string(c.send(byRule, snapshot(pointer).With(body{folio: pointer})).Contexto))
	}
	c.DB.Exec(t, "INSERT INTO folios VALUES (15)")
	c.round()
	assert.Empty(t, c.versions(), "ten failures end a round's trials")
	c.round()
	assert.Equal(t, []string{"15|3"}, c.versions())

	assert.Contains(t, c.send(byRule, snapshot(30).With(body{folio: nil, replicatest.Room + "reservacionHabitacionNoAdultos": 5})).Message, "ck_tope")
	assert.Equal(t, 25, c.occurrences(), "a trial that fails is no occurrence")
	c.DB.Script(t, "ALTER TABLE rsv_reservacion DROP FOREIGN KEY fk_folio; ALTER TABLE rsv_reservacionhabitacion DROP CONSTRAINT ck_tope")
	c.round()
	assert.Len(t, c.versions(), 26)
	assert.Empty(t, c.incidents())
}

func TestOneThatCannotBeHeldIs503(t *testing.T) {
	each(t, func(t *testing.T, c *club) {
		c.DB.Exec(t, "DROP TABLE espejo_historial")
		c.send("503 interno", stranger(7))
		assert.Empty(t, c.held())
	})
}

func TestAFaultKeepsItHeldAndIsToldOnce(t *testing.T) {
	each(t, func(t *testing.T, c *club) {
		c.send(noMember, stranger(7))
		c.DB.Exec(t, "CREATE TRIGGER broken BEFORE INSERT ON rsv_reservacionhabitacionextra FOR EACH ROW BEGIN INSERT INTO lost_table VALUES (1); END")
		c.admit("N7")
		c.round()
		assert.Equal(t, []string{"7|3|interno"}, c.held())
		assert.Empty(t, c.versions())
		assert.Equal(t, []string{"E11 reservaciones", "R4 7"}, c.incidents())
		assert.Equal(t, 2, c.occurrences())
		c.DB.Exec(t, "DROP TRIGGER broken")
		c.round()
		assert.Equal(t, []string{"7|3"}, c.versions())
	})
}

func TestAfterThirtyDaysOnlyAPersonAppliesIt(t *testing.T) {
	each(t, func(t *testing.T, c *club) {
		c.send(noMember, stranger(7))
		c.send(noMember, stranger(8))
		c.Clock.Advance(time.Second)
		c.send(noMember, stranger(8))
		c.Clock.Advance(30 * 24 * time.Hour)
		assert.Equal(t, "7: still held, for membresia_no_localizada: La membresía N7 no existe en el portal.\n", c.Run(1, "held retry 7"))
		c.admit("N7", "N8")
		assert.Equal(t, []string{"8|3"}, c.versions())
		assert.JSONEq(t, `[{"idReservacionPrivado":7,"reservacionNo":70007,"membresiaNo":"N7","replicaVersion":3,"motivo":"membresia_no_localizada",
			"mensaje":"La membresía N7 no existe en el portal.","desde":"2026-08-18T16:58:09-06:00","recibida":"2026-08-18T16:58:09-06:00","vencida":true}]`,
			c.Run(0, "held list --json"))

		assert.Regexp(t, `^9: nothing is held under this id.*\n7: applied\n8: nothing is held, and`, c.Run(1, "held retry 9 7 8"))
		c.round()
		assert.Empty(t, c.incidents())
		c.send("200 sin_cambios", stranger(7))
		assert.Equal(t, []string{"operador|operador|held retry", "recibida|operador|"}, c.story(7)[1:])
		assert.Equal(t, "[]\n", c.Run(0, "held list --json"))
	})
}

func TestWhatIsDiscardedOrRewoundNeverArrives(t *testing.T) {
	each(t, func(t *testing.T, c *club) {
		for _, pointer := range []int{6, 7, 8, 9} {
			c.send(noMember, stranger(pointer).With(body{replicatest.Header + "reservacionNotas": "a\u009b2J"}))
		}
		assert.NotContains(t, c.Run(0, "held show 7"), "\u009b")
		var shown struct{ Cuerpo struct{ ReplicaVersion int } }
		require.NoError(t, json.Unmarshal([]byte(c.Run(0, "held show 7 --json")), &shown))
		assert.Equal(t, 3, shown.Cuerpo.ReplicaVersion)

		assert.Equal(t, "7: discarded\n8: discarded\n", c.Run(0, "held discard 7 8"))
		c.Run(1, "held discard 7")
		c.Run(1, "held show 7")
		c.Run(2, "held discard 9 x")
		c.send(noMember, stranger(8))
		c.admit("N6", "N7")
		assert.Equal(t, []string{"R4 8", "R4 9"}, c.incidents(), "one that is held again keeps its incident")

		assert.JSONEq(t, `{"rebobinadas":1,"retenidasDescartadas":2}`, c.Run(0, "reservations rewind --dry-run --json"))
		assert.Equal(t, "Reservations rewound: 1\nHeld snapshots dropped: 2\n", c.Run(0, "reservations rewind"))
		c.admit("N8", "N9")
		assert.Equal(t, []string{"6|0"}, c.versions())
		assert.Empty(t, c.incidents())
		assert.Equal(t, []string{"operador|operador|held discard", "operador|operador|reservations rewind", "operador|operador|reservations rewind"},
			[]string{c.story(7)[1], c.story(9)[1], c.story(6)[2]})
		c.send("200", stranger(6))
		c.send("409 version_obsoleta", stranger(6))
	})
}

func TestARoundCostsTheSameHoweverManyWait(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	c := start(t, replicatest.Seed(t, dbtest.MySQL(t)))
	c.DB.Exec(t, "CREATE UNIQUE INDEX uk_folio ON rsv_reservacion (reservacionNoPrivado)")
	costWith := func(from, to int) int {
		for n := from; n < to; n++ {
			c.send(noMember, stranger(100+n))
			c.send("422 catalogo_desconocido", snapshot(200+n).With(body{roomType: 100 + n}))
			c.send("200", snapshot(300+n).With(body{folio: n}))
			c.send("422 membresia_distinta", snapshot(300+n).Version(4).With(body{member: "1002"}))
			c.send(byRule, snapshot(400+n).With(body{folio: n}))
		}
		return replicatest.Statements(t, c.channel.DB, c.round)
	}
	assert.Equal(t, costWith(0, 21), costWith(21, 30))
	c.admit("n105")
	assert.Contains(t, c.versions(), "105|3")
}

func TestTheServiceAppliesItOnlyWhileTheChannelIsOn(t *testing.T) {
	each(t, func(t *testing.T, c *club) {
		const count = 20
		for pointer := 1; pointer <= count; pointer++ {
			c.send(noMember, snapshot(pointer).With(body{member: "N"}))
		}
		c.DB.Exec(t, "INSERT INTO wd_membresia (membresiaNo) VALUES ('N')")
		off := replicatest.Start(t, c.DB, map[string]string{"REPLICACION_INVERSA_HABILITADA": "false"})
		assert.Contains(t, off.Run(1, "held retry 1"), "REPLICACION_INVERSA_HABILITADA")
		assert.Contains(t, off.Metrics(t), fmt.Sprintf("espejo_held_snapshots{service=\"reservaciones\"} %d\n", count))

		on := replicatest.Start(t, c.DB, nil)
		require.Eventually(t, func() bool { return len(c.held()) == 0 }, apptest.Patience, 10*time.Millisecond)
		on.AwaitClearance(t, incident.UnknownMember, "20")
		assert.Len(t, c.versions(), count)
	})
}

func TestCopiesAndResendsApplyItOnce(t *testing.T) {
	each(t, func(t *testing.T, c *club) { race(t, c, c.DB) })
}

func TestTheNodesOfAClusterApplyItOnce(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	first, second := dbtest.Galera(t)
	db := replicatest.Seed(t, first.Database(t))
	race(t, start(t, db), db.On(t, second))
}

// race has two copies apply what is held while the front desk sends it again.
func race(t *testing.T, c *club, elsewhere *dbtest.Database) {
	t.Helper()
	const count = 20
	sent := func(pointer int) body { return snapshot(pointer).With(body{member: "N"}) }
	for pointer := 1; pointer <= count; pointer++ {
		c.send(noMember, sent(pointer))
	}
	copies := []*club{start(t, c.DB), start(t, elsewhere)}
	c.DB.Exec(t, "INSERT INTO wd_membresia (membresiaNo) VALUES ('N')")
	var running sync.WaitGroup
	for _, each := range copies {
		running.Go(func() { _ = each.watcher.Round(t.Context(), true) }) // a loaded machine may outlast a lock's wait
	}
	for pointer := count; pointer > 0; pointer-- {
		assert.Contains(t, []string{"200", "200 sin_cambios", "503 interno"}, c.Post("entrante", sent(pointer)).Outcome())
	}
	running.Wait()
	c.round()
	assert.Empty(t, c.held())
	assert.Equal(t, "20|20", c.DB.Row(t, "SELECT COUNT(*), COUNT(DISTINCT idReservacionPrivado) FROM espejo_historial WHERE tipo IN ('recibida', 'cambiada')"))
	assert.Equal(t, "20", c.DB.Row(t, "SELECT COUNT(*) FROM rsv_reservacionhabitacion"))
}
