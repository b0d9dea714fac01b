package inbound_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/inbound"
	"github.com/espejo-replica/espejo/reservaciones/internal/operator"
	"github.com/espejo-replica/espejo/reservaciones/internal/replicatest"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// active lists the portal id of each active room, with how many active packages and extras it has.
func active(t *testing.T, p *portal) []string {
	t.Helper()
	return p.DB.Rows(t, `SELECT idReservacion,
		(SELECT COUNT(*) FROM rsv_reservacionhabitacionpaquete p WHERE p.idReservacionHabitacion = h.idReservacionHabitacion AND reservacionHabitacionPaqueteEstado = 'Activo'),
		(SELECT COUNT(*) FROM rsv_reservacionhabitacionextra e WHERE e.idReservacionHabitacion = h.idReservacionHabitacion)
		FROM rsv_reservacionhabitacion h WHERE reservacionHabitacionEstado = 'Activo' ORDER BY 1`)
}

const activePackages = "SELECT COUNT(*) FROM rsv_reservacionhabitacionpaquete WHERE reservacionHabitacionPaqueteEstado = 'Activo'"

func operated(t *testing.T, p *portal) []string {
	t.Helper()
	return p.DB.Rows(t, "SELECT idReservacion, idReservacionPrivado, motivo FROM espejo_historial WHERE tipo = 'operador' ORDER BY id")
}

func TestALinkedReservationTakesTheNextSnapshot(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		unlinked(p, 1)
		p.Set(1, "reservacionVersionReplica = 9, reservacionHashReplica = '"+replicatest.Hash(1)+"'")
		before := p.Dump()
		assert.Contains(t, p.Run(0, "reservations link 201 7 --dry-run"), "would be linked")
		assert.Equal(t, before, p.Dump())

		assert.Contains(t, p.Run(0, "reservations link 201 7"), "Reservation 201 (member 1001, 2027-03-12 to 2027-03-15, Reservado) is linked to the private id 7.")
		assert.Equal(t, "201|Privado|0|NULL", stored(t, p, 7, "idReservacion, reservacionMaestro, reservacionVersionReplica, reservacionHashReplica"))
		assert.Equal(t, []string{"201|7|reservations link"}, operated(t, p))

		assert.JSONEq(t, `{"idReservacionPortal": 201}`, string(p.Expect("200", entrante, snapshot(7).Version(1)).Data))
		assert.Equal(t, []string{"201|1|1"}, active(t, p))
		assert.Equal(t, "1", p.DB.Row(t, activePackages))
		assert.Empty(t, p.NewIncidents())
	})
}

func TestALinkThatIsRefusedWritesNothing(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Expect("200", entrante, snapshot(7))
		p.Expect("200", entrante, snapshot(8).With(body{member: "1002"}))
		unlinked(p, 1, 2)
		p.Set(2, "idReservacionPrivado = 9")
		p.Book("Pendiente", 0, 3)
		p.Book("Procesando", 1, 4)
		before := p.Dump()
		for arguments, why := range map[string]string{
			"999 20": "has no reservation 999", "202 20": "already has the private id 9", "203 20": "open mark 103", "204 20": "open mark 104",
			"201 7": "in use by reservation 1", "201 8 --replace": "another member's", "201 9 --replace": "no twin", "203 7 --replace": "open mark",
		} {
			assert.Contains(t, p.Run(1, "reservations link "+arguments), why)
		}
		for _, arguments := range []string{"", "201", "201 0", "x 7", "201 7 --list a", "--list a --replace", "--list a --dates ymd"} {
			p.Run(2, "reservations link "+arguments)
		}
		assert.Equal(t, before, p.Dump())
		assert.Empty(t, operated(t, p))
	})
}

func TestALinkIsUndoneIfItsHistoryCannotBeWritten(t *testing.T) {
	t.Parallel()
	p, channel := startChannel(t, replicatest.Seed(t, dbtest.SQLite(t)))
	unlinked(p, 1)
	p.DB.Exec(t, "DROP TABLE espejo_historial")
	_, err := inbound.Operator{Channel: channel, By: operator.Operator{Actor: history.Operator("")}}.Link(t.Context(), inbound.Link{ID: 201, Pointer: 7}, false, false)
	require.ErrorContains(t, err, "espejo_historial")
	assert.Equal(t, "Replicado|Reservado|Portal|NULL", p.Standing(1))
}

func TestLinkingClosesAMarkInError(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Book("Error", 1, 1)
		p.Run(0, "reservations link 201 7")
		p.Expect("200", entrante, snapshot(7))
		assert.Equal(t, "Descartado|Reservado|Privado|7", p.Standing(1))
	})
}

func TestReplaceLeavesTheOriginalAndCancelsItsTwin(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		unlinked(p, 1)
		p.Expect("200", entrante, snapshot(7))
		assert.JSONEq(t, `{"idReservacion": 201, "idReservacionPrivado": 7, "gemelaCancelada": 202}`, p.Run(0, "reservations link 201 7 --replace --json"))
		p.Expect("200", entrante, snapshot(7))
		assert.Equal(t, []string{"201|Reservado|7|70412|Privado", "202|Cancelado|NULL|NULL|Portal"}, p.DB.Rows(t,
			"SELECT idReservacion, reservacionEstado, idReservacionPrivado, reservacionNoPrivado, reservacionMaestro FROM rsv_reservacion ORDER BY 1"))
		assert.Equal(t, []string{"201|1|1"}, active(t, p))
		assert.Equal(t, "1", p.DB.Row(t, activePackages))
		assert.Equal(t, []string{"202|7|reservations link --replace: gemela de la 201", "201|7|reservations link"}, operated(t, p))
	})
}

func TestALinkAndASnapshotThatRaceGiveALinkOrAnIncident(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		_, channel := startChannel(t, p.DB)
		operator := inbound.Operator{Channel: channel, By: operator.Operator{Actor: history.Operator("")}}
		for n := 1; n <= 8; n++ {
			b := replicatest.Booking(10 * n)
			unlinked(p, b)
			p.Set(b, fmt.Sprint("idMembresia = ", n))
			var (
				both    sync.WaitGroup
				linkErr error
			)
			both.Go(func() {
				_, linkErr = operator.Link(t.Context(), inbound.Link{ID: b.ID(), Pointer: store.Pointer(n)}, false, false)
			})
			reply := p.Post(entrante, snapshot(n).With(body{member: 1000 + n}))
			both.Wait()
			require.Equal(t, "200", reply.Outcome())
			if linkErr == nil {
				assert.Equal(t, fmt.Sprint(b.ID(), "|3"), stored(t, p, n, "idReservacion, reservacionVersionReplica"))
				assert.Empty(t, p.NewIncidents())
			} else {
				require.ErrorContains(t, linkErr, "is in use")
				assert.Equal(t, []string{fmt.Sprint("E6 ", n, " posible_gemela")}, p.NewIncidents())
			}
		}
	})
}

func listFile(t *testing.T, rows ...string) string {
	t.Helper()
	const dates = ",2027-03-12,2027-03-15\n"
	text := "id,member,arrival,departure\n" + strings.Join(rows, dates) + dates
	path := filepath.Join(t.TempDir(), "list.csv")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestAListLinksOnlyThePairsThatAreUniqueOnBothSides(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Expect("200", entrante, snapshot(60).With(body{member: "1006"}))
		p.Expect("200", entrante, snapshot(70).With(body{member: "1007"}))
		unlinked(p, 1, 2, 3, 4, 6, 7, 8)
		p.Book("Procesando", 1, 5)
		p.Book("Error", 1, 9)
		for b, memberID := range map[replicatest.Booking]int{2: 2, 3: 2, 4: 4, 5: 5, 6: 6, 7: 7, 9: 9} {
			p.Set(b, fmt.Sprint("idMembresia = ", memberID))
		}
		p.Set(8, "reservacionEstado = 'Cancelado'")
		list := "reservations link --list " + listFile(t,
			"10,1001", "20,1002", "30,1003", "40,1004", "41,1004", "50,1005", "60,1006", "70,1007", "71,1007", "80,01001", "90,1009")

		before := p.Dump()
		planned := p.Run(1, list+" --dry-run --json")
		assert.Equal(t, before, p.Dump())
		assert.JSONEq(t, `{
			"enlazadas": [{"idReservacion": 201, "idReservacionPrivado": 10}, {"idReservacion": 207, "idReservacionPrivado": 71}],
			"yaEnlazadas": 1, "sinPareja": [30], "porRevisar": [
			{"idReservacionPrivado": 20, "candidatas": [202, 203], "motivo": "its member and dates are not unique: the list has 1 without a link, and the portal has [202 203]"},
			{"idReservacionPrivado": 40, "candidatas": [204], "motivo": "its member and dates are not unique: the list has 2 without a link, and the portal has [204]"},
			{"idReservacionPrivado": 41, "candidatas": [204], "motivo": "its member and dates are not unique: the list has 2 without a link, and the portal has [204]"},
			{"idReservacionPrivado": 60, "candidatas": [206], "motivo": "it is in the portal already, and may be a twin of the unlinked [206]: if so, link that with --replace"},
			{"idReservacionPrivado": 80, "candidatas": [], "motivo": "the portal has no member \"01001\""},
			{"idReservacionPrivado": 50, "candidatas": [205], "motivo": "reservation 205 has the open mark 105: wait for the front desk's verdict, which brings its id"},
			{"idReservacionPrivado": 90, "candidatas": [209], "motivo": "reservation 209 is not confirmed for those dates, but Pendiente from 2027-03-12 to 2027-03-15"}]}`, planned)

		assert.JSONEq(t, planned, p.Run(1, list+" --json"))
		assert.Equal(t, []string{"201|10|reservations link", "207|71|reservations link"}, operated(t, p))
		assert.Equal(t, "Replicado|Reservado|Privado|10", p.Standing(1))
		assert.Contains(t, p.Run(0, "reservations link --list "+listFile(t, "10,1001")), "Reservations linked: 0\nLinked before: 1\n")
	})
}

func TestAListWithABadRowLinksNothing(t *testing.T) {
	t.Parallel()
	p := replicatest.Start(t, replicatest.Seed(t, dbtest.SQLite(t)), nil)
	unlinked(p, 1)
	assert.Contains(t, p.Run(1, "reservations link --list "+listFile(t, "10,1001", "x,1002")), "line 3")
	assert.Equal(t, "Replicado|Reservado|Portal|NULL", p.Standing(1))
}
