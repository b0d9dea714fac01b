package e2e

import (
	"maps"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

func TestRestoringTheFrontDesksDatabase(t *testing.T) {
	t.Parallel()
	rig.Each(t, func(t *testing.T, layout rig.Layout) {
		desk, book := dbtest.MySQL(t).WithPortal(t), deskBook{}
		desk.Script(t, deskRates())
		d := rig.Start(t, layout, dbtest.MySQL(t).WithPortal(t), rig.AsFrontDesk(desk))
		d.Run(t, "catalog", "send", "mysql").OK(t)
		book.write(1, "1001", "100.00")
		book.write(2, "1002", "200.00")
		book.send(t, d, 1, 2)

		t.Log("the desk is backed up, and works on")
		backup := maps.Clone(book)
		desk.Script(t, "CREATE TABLE respaldo SELECT * FROM rsv_tipohabitacionprecio")
		desk.Exec(t, "UPDATE rsv_tipohabitacionprecio SET tipoHabitacionPrecioImporte = 9999")
		d.Run(t, "catalog", "send", "mysql").OK(t)
		book.write(1, "1001", "111.00")
		book.write(3, "1003", "300.00")
		book.send(t, d, 1, 3)

		t.Log("restored, it repeats a version and would reuse an id; neither overwrites the portal")
		book = backup
		desk.Script(t, "DELETE FROM rsv_tipohabitacionprecio; INSERT INTO rsv_tipohabitacionprecio SELECT * FROM respaldo")
		book.write(1, "1001", "122.00")
		assert.Equal(t, "version_obsoleta", d.Post(t, rig.Entrante, book.snapshot(t, 1)).Text("motivo"))
		d.AwaitIncident(t, "E13", "1")
		reused := deskBook{3: {version: 2, member: "1009", amount: "900.00"}}
		assert.Equal(t, "membresia_distinta", d.Post(t, rig.Entrante, reused.snapshot(t, 3)).Text("motivo"))

		t.Log("verify gives the highest pointers")
		report, findings := book.verify(t, d)
		require.ElementsMatch(t, []string{"different 1", "portal_only 3"}, findings)
		require.Equal(t, "3", report.Text("summary.portalDatabase.highestPointers.idReservacionPrivado"))
		require.Equal(t, "600003", report.Text("summary.portalDatabase.highestPointers.idReservacionHabitacionPrivado"))
		book.write(4, "1009", "900.00")

		t.Log("rewind, and send everything again")
		assert.Contains(t, d.Run(t, "reservations", "rewind").OK(t), "3")
		book.send(t, d, book.ids()...)
		require.Equal(t, 1, d.Run(t, "catalog", "verify", "mysql").Code)
		d.Run(t, "catalog", "send", "mysql", "--force").OK(t)

		t.Log("what only the portal has is entered at the desk, under its old id")
		_, findings = book.verify(t, d)
		require.Equal(t, []string{"portal_only 3"}, findings)
		book.write(3, "1003", "300.00")
		book.send(t, d, 3)

		book.requireMirrored(t, d)
		d.Run(t, "catalog", "verify", "mysql").OK(t)
		const prices = "SELECT tipoHabitacionPrecioTipo, tipoHabitacionPrecioImporte FROM rsv_tipohabitacionprecio ORDER BY 1"
		assert.Equal(t, desk.Rows(t, prices), d.DB.Rows(t, prices))
		assert.Equal(t, rig.Catalogue(t).Text("hash"), d.Get(t, rig.CatalogueEstado).Require(t, http.StatusOK).Text("hashVivo"))
	})
}
