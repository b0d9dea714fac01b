package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

// viewsOverRenamedTables gives every table of portal, and a column of each, another name.
// It returns a schema of views with the names that Espejo knows.
func viewsOverRenamedTables(t *testing.T, portal *dbtest.Database) *dbtest.Database {
	t.Helper()
	views := dbtest.MySQL(t)
	for _, table := range portal.Rows(t, "SHOW TABLES") {
		columns := portal.Rows(t, "SELECT COLUMN_NAME FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = ? ORDER BY ORDINAL_POSITION", table)
		last := len(columns) - 1
		portal.Script(t, fmt.Sprintf("ALTER TABLE %s RENAME COLUMN %s TO otra; RENAME TABLE %[1]s TO club_%[1]s", table, columns[last]))
		columns[last] = "otra AS " + columns[last]
		views.Script(t, fmt.Sprintf("CREATE VIEW %s AS SELECT %s FROM %s.club_%[1]s", table, strings.Join(columns, ", "), portal.Config.Database))
	}
	return views
}

func TestRunningOnViews(t *testing.T) {
	t.Parallel()
	portal, book := dbtest.MySQL(t).WithPortal(t), deskBook{}
	views := viewsOverRenamedTables(t, portal)
	tables := portal.Rows(t, "SHOW TABLES")
	d := rig.Start(t, rig.Together, views, rig.NewMailbox(t).Settings())
	key := d.Key(t, "sitio")

	d.Run(t, "doctor").OK(t)
	exerciseEveryRoute(t, d, key, book, 1)
	book.write(2, "1002", "200.00")
	book.send(t, d, 2)
	book.write(2, "1002", "250.00")
	d.Post(t, rig.Entrante, book.snapshot(t, 2).Set("habitaciones.0.paquetes", []int{}).Set("habitaciones.0.extras", []int{})).Require(t, http.StatusOK)
	changed := rig.Catalogue(t).Set("catalogos.tipoHabitacionPrecio.1.tipoHabitacionPrecioImporte", "3200.00").
		Set("catalogos.extra", []int{}).Set("catalogos.extraPrecio", []int{}).Rehash(t)
	d.Post(t, rig.Aplicar, changed).Require(t, http.StatusOK)
	sale := d.Book(t, key, "para-cancelar", rig.Booking(t).Delete("importeEsperado").Delete("habitaciones.0.extras")).Require(t, http.StatusOK)
	d.API(t, key, http.MethodPost, "reservaciones/"+sale.Text("datos.idReservacion")+"/cancelar", nil).Require(t, http.StatusOK)
	d.Run(t, "reservations", "rewind").OK(t)
	book.send(t, d, 2)
	d.Post(t, rig.Aplicar, rig.Catalogue(t).Set("forzar", true)).Require(t, http.StatusOK)
	book.send(t, d, 1)
	rig.Command{Settings: d.Settings, Stdin: "membresiaNo,nombre\n1001,Otro nombre\n2001,Nuevo\n"}.Run(t, "members", "import", "-").OK(t)

	book.requireMirrored(t, d)
	assert.Equal(t, []string{"1|Reservado", "2|Reservado", "NULL|Cancelado"},
		portal.Rows(t, "SELECT idReservacionPrivado, reservacionEstado FROM club_rsv_reservacion ORDER BY idReservacion"))
	assert.Equal(t, []string{"Replicado", "Descartado"}, portal.Rows(t, "SELECT replicacionEstado FROM club_rsv_replicacion ORDER BY idReplicacion"))
	assert.Equal(t, "21", portal.Row(t, "SELECT COUNT(*) FROM club_wd_membresia"))
	assert.Equal(t, tables, portal.Rows(t, "SHOW TABLES"), "Espejo's own tables stay beside the views")
}
