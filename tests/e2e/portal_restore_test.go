package e2e

import (
	"net/http"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

func TestBackingUpAndRestoringThePortal(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	server := dbtest.Options{Program: dbtest.MariaDB(), Accounts: true}.OwnServer(t)
	rig.Each(t, func(t *testing.T, layout rig.Layout) {
		db, desk, book, mailbox := server.Database(t).WithPortal(t), server.Database(t).WithPortal(t), deskBook{}, rig.NewMailbox(t)
		desk.Script(t, deskRates())
		d := rig.Start(t, layout, db.As(t, dbtest.ManualGrant), rig.AsFrontDesk(desk), mailbox.Settings(), rig.Settings{dbtest.StateFolder: ""})
		d.Run(t, "catalog", "send", "mysql").OK(t)
		site, leaked := d.Key(t, "sitio"), d.Key(t, "agencia")
		sell := func(member string) int {
			order := rig.Booking(t).Set("membresiaNo", member).Delete("importeEsperado")
			id, err := strconv.Atoi(d.Book(t, site, "reserva-de-"+member, order).Require(t, http.StatusOK).Text("datos.idReservacion"))
			require.NoError(t, err)
			return id
		}
		// As the front desk does, it answers by the portal's id alone: for one that it knows, with its old verdict.
		answer := func(members ...string) {
			pending := d.Get(t, rig.Pendientes).Require(t, http.StatusOK)
			require.Equal(t, len(members), pending.Len("data.items"))
			for i, member := range members {
				item := "data.items." + strconv.Itoa(i)
				require.Equal(t, member, pending.Text(item+".reservacion.membresiaNo"))
				id, err := strconv.Atoi(pending.Text(item + ".idReservacion"))
				require.NoError(t, err)
				d.Post(t, rig.Veredicto, rig.Verdict(pending, i, id)).Require(t, http.StatusOK)
				book.write(id, member, "100.00")
			}
		}

		t.Log("the portal is backed up with one booking open, and works on")
		sell("1001")
		backup := server.BackUp(t, db.Config.Database)
		lost := sell("1002")
		answer("1001", "1002")
		d.Run(t, "keys", "revoke", leaked.ID).OK(t)
		desk.Exec(t, "UPDATE rsv_tipohabitacionprecio SET tipoHabitacionPrecioImporte = 9999")
		d.Run(t, "catalog", "send", "mysql").OK(t)
		require.FileExists(t, filepath.Join(d.Process(rig.Reservaciones).Dir, ".espejo", db.Config.Database+".json"))

		t.Log("it is restored, and PHP sells once before its site is closed")
		d.Stop(t)
		server.Client(t, "mariadb", backup)
		phpStores(t, db, 0, deskEntry{member: "1009", amount: "900.00"})
		require.Equal(t, strconv.Itoa(lost), db.Row(t, "SELECT MAX(idReservacion) FROM rsv_reservacion"))

		t.Log("Espejo tells of it, and offers only the booking that was open")
		d.Restart(t, rig.Settings{"API_HABILITADA": "false"})
		mailbox.Await(t, "", "E14", "volvió a un estado anterior")
		answer("1001")
		mark := d.AwaitIncident(t, "E5", "").Subject
		assert.Contains(t, d.Run(t, "outbox", "list").OK(t), "Tras una restauración")
		require.Equal(t, 1, d.Run(t, "outbox", "retry", mark).Code)
		d.Run(t, "outbox", "discard", mark).OK(t)

		t.Log("the front desk sends what the portal lost")
		d.Run(t, "catalog", "send", "mysql", "--force").OK(t)
		_, findings := book.verify(t, d)
		require.Len(t, findings, 2)
		book.send(t, d, book.ids()...)
		book.requireMirrored(t, d)
		d.Run(t, "catalog", "verify", "mysql").OK(t)
		d.Restart(t, rig.Settings{"API_HABILITADA": "true"})
		rig.Await(t, "the key to be revoked again", func() bool { return db.Row(t, "SELECT revocada FROM espejo_claves WHERE id = ?", leaked.ID) != "" })

		t.Log("sales go on under new ids")
		d.Restart(t, rig.Settings{"API_HABILITADA": "true"})
		d.API(t, leaked, http.MethodGet, "catalogo", nil).Require(t, http.StatusUnauthorized)
		assert.Greater(t, sell("1009"), lost)
		answer("1009")
		assert.Equal(t, 1, d.AwaitIncident(t, "E14", "").Times)
	})
}
