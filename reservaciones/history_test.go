package reservaciones_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/reservaciones/internal/backoffice"
	"github.com/espejo-replica/espejo/reservaciones/internal/replicatest"
)

// shown is what `reservations show --json` prints.
type shown struct {
	IDReservacion, IDReservacionPrivado, ReservacionNo int
	MembresiaNo, Estado                                string
	Habitaciones                                       []struct{ Paquetes, Extras []struct{ Importe string } }
	Pagos                                              []struct{ Referencia, Estado string }
	Marca                                              *struct{ IDReplicacion int }
	Retenida                                           *struct{ Motivo string }
	Solicitudes                                        []struct{ Estado string }
	Historial                                          []struct {
		Fecha, Tipo, Actor, Motivo string
		Cambios                    []struct{ Campo, Antes, Despues string }
	}
}

func show(t *testing.T, db *dbtest.Database, args ...any) (s shown) {
	t.Helper()
	code, output := run(t, db, "", strings.Fields("reservations show --json "+fmt.Sprintln(args...))...)
	require.Zero(t, code, output)
	require.NoError(t, json.Unmarshal([]byte(output), &s))
	return s
}

func (s shown) kinds() string {
	var kinds []string
	for _, entry := range s.Historial {
		kinds = append(kinds, entry.Tipo)
	}
	return strings.Join(kinds, " ")
}

func deskSnapshot(pointer, folio int, member string) replicatest.Body {
	return replicatest.Snapshot(pointer).With(replicatest.Body{"reservacion.reservacionNo": folio, "reservacion.membresiaNo": member})
}

func TestShowTellsWhatArrivedAndWhatChanged(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *replicatest.Portal) {
		body := deskSnapshot(500, 70412, "1001")
		p.Expect("200", "entrante", body)
		p.Clock.Advance(time.Hour)
		p.Expect("200", "entrante", body.Version(4).With(replicatest.Body{
			"reservacion.reservacionFechaSalida": "2027-03-16", "reservacion.reservacionNotas": "a\x1b[2Jb",
		}))
		s := show(t, p.DB, 70412)
		require.Equal(t, "1 500 70412 1001 Reservado", fmt.Sprint(s.IDReservacion, s.IDReservacionPrivado, s.ReservacionNo, " "+s.MembresiaNo+" "+s.Estado))
		require.Equal(t, "recibida cambiada", s.kinds())
		require.Equal(t, "2026-08-18T17:58:09-06:00 recepcion", s.Historial[1].Fecha+" "+s.Historial[1].Actor)
		require.Len(t, s.Habitaciones[0].Extras, 1)
		require.Equal(t, s, show(t, p.DB, "--private", 500))
		require.Equal(t, s, show(t, p.DB, 1))

		text := p.Run(0, "reservations show 70412")
		require.Contains(t, text, "reservacionFechaSalida: 2027-03-15 -> 2027-03-16")
		require.NotContains(t, text, "\x1b")
		require.Contains(t, p.Run(1, "reservations show --portal 70412"), "no reservation has the portal id 70412")
		p.Run(2, "reservations show --portal --folio 1")
		p.Run(2, "reservations show F-1")
	})
}

func TestShowFindsWhatPHPMadeAndListsSeveralMatches(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *replicatest.Portal) {
		p.Book("Replicado", 1, 1)
		p.Set(1, "reservacionNoPrivado = 900")
		s := show(t, p.DB, 900)
		require.Equal(t, []int{201, 101}, []int{s.IDReservacion, s.Marca.IDReplicacion})
		require.Empty(t, s.Historial)
		require.Equal(t, s, show(t, p.DB, "--mark", 101))

		p.Expect("200", "entrante", deskSnapshot(900, 101, "1002"))
		require.Regexp(t, `folio +900 +- +201 +1001 .*\nprivate id +101 +900 +202 +1002 `, p.Run(1, "reservations show 900"))
		require.Equal(t, 202, show(t, p.DB, "--folio", 101).IDReservacion)
	})
}

func TestARefusalJoinsTheReservationThatItBecomes(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *replicatest.Portal) {
		p.Expect("422 membresia_no_localizada", "entrante", deskSnapshot(500, 70412, "N1"))
		s := show(t, p.DB, 70412)
		require.Equal(t, "rehusada N1 membresia_no_localizada", s.kinds()+" "+s.MembresiaNo+" "+s.Historial[0].Motivo)
		require.Equal(t, "membresia_no_localizada", s.Retenida.Motivo)
		require.Contains(t, p.Run(0, "reservations show 500"), "not in the portal")

		p.Expect("200", "entrante", deskSnapshot(500, 70413, "1001").Version(4))
		require.Equal(t, "rehusada recibida", show(t, p.DB, 70413).kinds())
		require.Equal(t, 70413, show(t, p.DB, 70412).ReservacionNo, "a former folio still finds it")
	})
}

func TestAfterUnlinkEachReservationKeepsItsOwnHistory(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *replicatest.Portal) {
		first := deskSnapshot(500, 70412, "1001")
		p.Expect("200", "entrante", first)
		require.Equal(t, 422, p.Post("entrante", first.Version(4).With(replicatest.Body{"reservacion.reservacionFechaSalida": "ayer"})).Code)
		p.Run(0, "reservations unlink 500")
		require.Equal(t, "recibida rehusada operador", show(t, p.DB, "--private", 500).kinds())
		p.Expect("200", "entrante", deskSnapshot(500, 70500, "1002"))

		require.Equal(t, "recibida rehusada operador", show(t, p.DB, "--portal", 1).kinds())
		require.Equal(t, "recibida", show(t, p.DB, "--private", 500).kinds())
		require.Equal(t, 1, show(t, p.DB, 70412).IDReservacion)
	})
}

// emptyPortal leaves the portal's reservations as a restore to their beginning would.
func emptyPortal(t *testing.T, db *dbtest.Database) {
	t.Helper()
	for _, table := range []string{"rsv_replicacion", "rsv_reservacionhabitacionextra", "rsv_reservacionhabitacionpaquete", "rsv_reservacionhabitacion", "rsv_reservacion"} {
		db.Exec(t, "DELETE FROM "+table)
		if db.SQLite() {
			db.Exec(t, "DELETE FROM sqlite_sequence WHERE name = ?", table)
		} else {
			db.Exec(t, "ALTER TABLE "+table+" AUTO_INCREMENT = 1")
		}
	}
}

func TestAPortalIDThatComesRoundAgainStartsANewHistory(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *replicatest.Portal) {
		p.Expect("200", "entrante", deskSnapshot(500, 70412, "1001"))
		p.Expect("200", "entrante", deskSnapshot(500, 70412, "1001").Version(4))
		emptyPortal(t, p.DB)
		p.Expect("200", "entrante", deskSnapshot(501, 70413, "1001"))
		require.Equal(t, "recibida", show(t, p.DB, "--portal", 1).kinds())
		lost := show(t, p.DB, 70412)
		require.Equal(t, "recibida cambiada", lost.kinds())
		require.Empty(t, lost.Estado)

		emptyPortal(t, p.DB)
		p.Book("Replicado", 1, -199) // PHP takes id 1
		require.Empty(t, show(t, p.DB, "--portal", 1).kinds())
	})
}

func TestShowFollowsABookingFromItsSale(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		id := c.booked(order().with(doc{"pagoEnLinea": true}))
		c.ok(c.pay(id, "pago-0001", total, "CONFIRMADO"))
		c.handOut()
		c.verdict(id, "OK")
		s := show(t, c.db, 70000+id)
		require.Equal(t, "vendida pago entregada veredicto", s.kinds())
		require.Equal(t, "[{ch_pago-0001 CONFIRMADO}]", fmt.Sprint(s.Pagos))
		_, text := run(t, c.db, "", "reservations", "show", "--mark", c.markOf(id))
		require.Contains(t, text, "3100.55  CONFIRMADO  ch_pago-0001")
	})
}

func TestListFiltersByMemberDatesAndState(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *replicatest.Portal) {
		p.Book("Replicado", 1, 1, 2, 3)
		p.Set(2, "idMembresia = 2, reservacionFechaLlegada = '2027-04-01', reservacionFechaSalida = '2027-04-03'")
		p.Set(3, "reservacionEstado = 'Cancelado'")
		for flags, want := range map[string]string{
			"": "[{202 1002} {203 1001} {201 1001}]", "--member 1001 --state pendiente": "[{201 1001}]", "--from 2027-03-16": "[{202 1002}]",
			"--from 2027-03-15 --to 2027-03-31": "[{203 1001} {201 1001}]", "--to 2027-03-11": "[]",
		} {
			var listed []struct {
				IDReservacion int
				MembresiaNo   string
			}
			require.NoError(t, json.Unmarshal([]byte(p.Run(0, "reservations list --json "+flags)), &listed))
			require.Equal(t, want, fmt.Sprint(listed), flags)
		}
		require.Regexp(t, `202 +1002 +Pendiente +2027-04-01 +2027-04-03 +9270.50\nThese are the first 1\.`, p.Run(0, "reservations list --limit 1"))
		require.Contains(t, p.Run(1, "reservations list --member 9"), `no member "9"`)
		for _, flags := range []string{"--state Pagado", "--from 12/03/2027", "--from 2027-03-02 --to 2027-03-01", "--limit -1"} {
			p.Run(2, "reservations list "+flags)
		}
	})
}

func TestTheServicePrunesWhatIsOlderThanItsSetting(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *replicatest.Portal) {
		now := p.Clock.Now()
		for i, age := range []int{31, 29} {
			p.Clock.Set(now.AddDate(0, 0, -age))
			p.Expect("200", "entrante", deskSnapshot(500+i, 70412+i, "1001"))
		}
		replicatest.Start(t, p.DB, map[string]string{"HISTORIAL_DIAS": "30"})
		require.Eventually(t, func() bool { return count(t, p.DB, "espejo_historial") == 1 }, patience, pause)
		require.Empty(t, show(t, p.DB, 70412).kinds())
		require.Equal(t, "recibida", show(t, p.DB, 70413).kinds())
	})
}

// doubleReservations copies every reservation, with a room, a mark and its history, under ids moved by shift.
func doubleReservations(t *testing.T, db *dbtest.Database, shift int) {
	t.Helper()
	db.Script(t, strings.ReplaceAll(`
		INSERT INTO rsv_reservacion (idReservacion, idMembresia, reservacionEstado, reservacionTipo, reservacionFechaLlegada, reservacionFechaSalida,
			reservacionImporte, reservacionNoHabitaciones, idReservacionPrivado, reservacionNoPrivado)
		SELECT idReservacion + $, 1, 'Reservado', 'Socio', '2027-03-12', '2027-03-15', 1, 1, idReservacionPrivado + $, reservacionNoPrivado + $ FROM rsv_reservacion;
		INSERT INTO rsv_reservacionhabitacion SELECT idReservacionHabitacion + $, idReservacion + $, 1, 1, 'Activo', 'Socio', '2027-03-12', '2027-03-15', 2, 0, 1, 1, NULL
		FROM rsv_reservacionhabitacion;
		INSERT INTO rsv_reservacionhabitacionpaquete SELECT idReservacionHabitacionPaquete + $, idReservacionHabitacion + $, 1, 12, '2027-03-12', '2027-03-15', 1, 'Activo'
		FROM rsv_reservacionhabitacionpaquete;
		INSERT INTO rsv_reservacionhabitacionextra SELECT idReservacionHabitacionExtra + $, idReservacionHabitacion + $, 1, 1, 1, 1, '2027-03-12', '2027-03-14', 3, 'Adulto'
		FROM rsv_reservacionhabitacionextra;
		INSERT INTO rsv_replicacion (idReservacion, replicacionEstado) SELECT idReservacion, 'Replicado' FROM rsv_reservacion WHERE idReservacion > $;
		INSERT INTO espejo_historial (fecha, tipo, actor, motivo, idReservacion, idReservacionPrivado, reservacionNo, idMembresia, membresiaNo, alta, evento, cambios)
		SELECT fecha, tipo, actor, motivo, idReservacion + $, idReservacionPrivado + $, reservacionNo + $, idMembresia, membresiaNo, alta, evento, '[]'
		FROM espejo_historial ORDER BY id`, "$", fmt.Sprint(shift)))
}

func TestShowExaminesNoMoreRowsInALargerPortal(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	p := replicatest.Start(t, replicatest.Seed(t, dbtest.MySQL(t)), nil)
	p.Expect("200", "entrante", deskSnapshot(5000001, 7000001, "1001"))
	p.Expect("200", "entrante", deskSnapshot(5000001, 7000001, "1001").Version(4))
	pool, err := database.Open(p.DB.Config, database.Pool{Connections: 1})
	require.NoError(t, err)
	defer pool.Close()
	handlerReads := func() (sum int) {
		var reads int
		require.NoError(t, database.Each(pool.Read(t.Context()), "SHOW SESSION STATUS LIKE 'Handler_read%'", nil, []any{new(string), &reads}, func() { sum += reads }))
		return sum
	}
	size := 1
	examinedAt := func(reservations int) (examined []int) {
		for ; size < reservations; size *= 2 {
			doubleReservations(t, p.DB, size)
		}
		p.DB.Rows(t, "ANALYZE TABLE rsv_reservacion, rsv_reservacionhabitacion, rsv_reservacionhabitacionpaquete, rsv_reservacionhabitacionextra, rsv_replicacion, espejo_historial")
		for _, ask := range []struct {
			number     int
			numberings []backoffice.Numbering
		}{{7000002, backoffice.Numberings}, {5000002, []backoffice.Numbering{backoffice.Private}}, {2, []backoffice.Numbering{backoffice.Portal}}, {1, []backoffice.Numbering{backoffice.Mark}}} {
			before := handlerReads()
			found, err := backoffice.Find(t.Context(), pool, today, ask.number, ask.numberings...)
			require.NoError(t, err)
			require.Len(t, found, 1)
			require.Len(t, found[0].History, 2)
			examined = append(examined, handlerReads()-before)
		}
		return examined
	}
	small, large := examinedAt(512), examinedAt(8192)
	for i := range small {
		require.LessOrEqual(t, large[i], min(small[i]*3/2, 200), "rows examined: %v, then %v", small, large)
	}
	t.Logf("rows examined: %v, then %v", small, large)
}
