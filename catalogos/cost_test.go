package catalogos_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/catalogos/internal/sample"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/portal"
)

func TestWritesAreBatched(t *testing.T) {
	db := dbtest.OwnServer(t).Database(t)
	c := sealed(t, db, nil)
	writes := func() (total int) {
		for _, row := range db.Rows(t, "SHOW GLOBAL STATUS WHERE Variable_name IN ('Com_insert', 'Com_update', 'Com_delete', 'Com_replace')") {
			n, err := strconv.Atoi(row[strings.Index(row, "|")+1:])
			require.NoError(t, err)
			total += n
		}
		return total
	}
	db.Script(t, "UPDATE "+portal.PackagePrices+" SET tipoHabitacionPaqueteImporte = 0; UPDATE "+portal.Packages+" SET paqueteAlias = '';"+
		"UPDATE "+portal.RoomPrices+" SET tipoHabitacionPrecioAnioAplicacion = tipoHabitacionPrecioAnioAplicacion + 10")
	before := writes()
	c.applies(with(base, "reparar"), summary{Insertados: 22, Actualizados: 187 + 31, Borrados: 22})
	assert.Equal(t, 4+2+2, writes()-before, "one statement for each table and action, two for the seal, the history and the copy")
}

// BenchmarkChannel runs the service's requests without the gateway, at 1, 10 and 100 times the real catalogue.
func BenchmarkChannel(b *testing.B) {
	for name, create := range map[string]func(testing.TB) *dbtest.Database{"mysql": dbtest.MySQL, "sqlite": dbtest.SQLite} {
		for _, times := range []int{1, 10, 100} {
			b.Run(fmt.Sprintf("%s/%dx", name, times), func(b *testing.B) {
				c, first := start(b, create(b).WithPortal(b), nil), base.Times(times)
				c.applies(first, summary{Insertados: times * realRows})
				bodies := [][]byte{first.JSON(), first.Edit(sample.Changes{sample.PackagePrices + "0.tipoHabitacionPaqueteImporte": 1}).JSON()}
				measure := func(name, method, route, motivo string, body func() []byte) {
					b.Run(name, func(b *testing.B) {
						b.ReportAllocs()
						for b.Loop() {
							if r := c.call(method, routes+route, body(), nil); r.Status != http.StatusOK || r.Motivo != motivo {
								b.Fatalf("%s", r.Body)
							}
						}
					})
				}
				measure("unchanged", http.MethodPost, "aplicar", "sin_cambios", func() []byte { return bodies[0] })
				measure("estado", http.MethodGet, "estado", "", func() []byte { return nil })
				measure("one-price", http.MethodPost, "aplicar", "", func() []byte {
					bodies[0], bodies[1] = bodies[1], bodies[0]
					return bodies[0]
				})
			})
		}
	}
}
