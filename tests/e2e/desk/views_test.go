package desk

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

func TestTheExampleViewsTranslateLetters(t *testing.T) {
	t.Parallel()
	d, desk, views := start(t, dbtest.SQLite(t)), dbtest.MySQL(t).WithPortal(t), dbtest.MySQL(t)
	for table, column := range map[string]string{
		"rsv_tipohabitacion": "tipoHabitacionEstado", "rsv_paquete": "paqueteEstado", "rsv_extras": "extraEstado",
		"rsv_tipohabitacionprecio": "tipoHabitacionPrecioTipo", "rsv_extraprecio": "extraPrecioTipo",
	} {
		desk.Exec(t, "ALTER TABLE "+table+" MODIFY "+column+" char(1) NOT NULL")
	}
	desk.Script(t, fmt.Sprintf(`
		INSERT INTO rsv_tipohabitacion (idTipoHabitacion, tipoHabitacionAlias, tipoHabitacionCantidad, tipoHabitacionHotel, tipoHabitacionEstado)
			VALUES (1, 'a', 5, 'Hotel 1', 'A'), (2, 'b', 5, 'Hotel 1', 'I'), (3, 'c', 5, 'Hotel 1', 'E');
		INSERT INTO rsv_paquete (idPaquete, paqueteAlias, paqueteEstado) VALUES (1, 'a', 'A'), (2, 'b', 'I'), (3, 'c', 'E');
		INSERT INTO rsv_extras (idExtra, extraAlias, extraEstado) VALUES (1, 'a', 'A'), (2, 'b', 'I'), (3, 'c', 'E');
		INSERT INTO rsv_tipohabitacionprecio VALUES (1, 1, 'S', %[1]d, 100), (2, 1, 'I', %[1]d, 200);
		INSERT INTO rsv_tipohabitacionpaquete VALUES (1, 1, 1, %[1]d, 300);
		INSERT INTO rsv_extraprecio VALUES (1, 1, 'S', %[1]d, 10), (2, 1, 'I', %[1]d, 20);`, rig.Year))
	script, err := os.ReadFile(filepath.Join(rig.Root(t), "docs", "examples", "desk-views.sql"))
	require.NoError(t, err)
	views.Script(t, strings.ReplaceAll(string(script), "recepcion.", desk.Row(t, "SELECT DATABASE()")+"."))

	run(t, d, rig.AsFrontDesk(views), "catalog", "send", "mysql").OK(t)
	states, types := []string{"Activo", "Inactivo", "Eliminado"}, []string{"Socio", "Invitado"}
	for query, want := range map[string][]string{
		"SELECT tipoHabitacionEstado FROM rsv_tipohabitacion ORDER BY idTipoHabitacion":                      states,
		"SELECT paqueteEstado FROM rsv_paquete ORDER BY idPaquete":                                           states,
		"SELECT extraEstado FROM rsv_extras ORDER BY idExtra":                                                states,
		"SELECT tipoHabitacionPrecioTipo FROM rsv_tipohabitacionprecio ORDER BY tipoHabitacionPrecioImporte": types,
		"SELECT extraPrecioTipo FROM rsv_extraprecio ORDER BY extraPrecioImporte":                            types,
	} {
		assert.Equal(t, want, d.DB.Rows(t, query), query)
	}

	desk.Exec(t, "UPDATE rsv_extras SET extraEstado = 'X' WHERE idExtra = 2")
	requireFault(t, run(t, d, rig.AsFrontDesk(views), "catalog", "send", "mysql"), 1, "enum_desconocido", "extraEstado", `"X"`)
}
