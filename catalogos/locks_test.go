package catalogos_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/catalogos/internal/sample"
	"github.com/espejo-replica/espejo/internal/app/apptest"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/portal"
)

var (
	impatient = map[string]string{"REPLICACION_CATALOGOS_LOCK_TIMEOUT": "1"}
	patient   = map[string]string{"REPLICACION_CATALOGOS_LOCK_TIMEOUT": "60"}
)

// hold locks rows as a sale does. On SQLite that is the whole file.
func (c *channel) hold(from string) (release func()) {
	return c.db.Hold(c.t, "SELECT 1 FROM "+from+c.db.ForUpdate())
}

// applyBlocked sends body to MySQL, and returns once the apply has reached a statement that starts like this pattern.
func (c *channel) applyBlocked(body sample.Body, statement string) <-chan reply {
	replies := make(chan reply, 1)
	go func() { replies <- c.post("aplicar", body) }()
	require.Eventually(c.t, func() bool { return c.db.Running(c.t, statement+"%") > 0 }, apptest.Patience, 10*time.Millisecond)
	return replies
}

func TestOfSimultaneousCopiesOnTwoServicesOneApplies(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		services := []*channel{sealed(t, db, patient), start(t, db, patient)}
		answers := make([]string, 8)
		var sending sync.WaitGroup
		for i := range answers {
			sending.Go(func() {
				r := services[i%2].post("aplicar", mixed)
				answers[i] = fmt.Sprint(r.Code, r.Motivo, r.Data.Resumen)
			})
		}
		sending.Wait()
		const copied = "200sin_cambios{0 0 0 0}"
		assert.ElementsMatch(t, []string{"200{1 2 0 1}", copied, copied, copied, copied, copied, copied, copied}, answers)
		services[0].holds(mixed)
	})
}

func TestStateIsNeverHalfOfAnApply(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		c := sealed(t, db, patient)
		var sending sync.WaitGroup
		for _, body := range []sample.Body{base, mixed, base.Without("idExtra", 1)} {
			sending.Go(func() {
				for range 15 {
					assert.Equal(t, 200, c.post("aplicar", with(body, "forzar")).Code)
				}
			})
		}
		defer sending.Wait()
		for range 100 {
			s := c.state()
			require.Equal(t, s.Hash, s.HashVivo)
		}
	})
}

func TestALockThatLastsIsContentionAndRollsEverythingBack(t *testing.T) {
	for _, table := range []string{portal.Seal, portal.RoomTypes, portal.PackagePrices} {
		t.Run(table, func(t *testing.T) {
			t.Parallel()
			dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
				c := sealed(t, db, impatient)
				release := c.hold(table)
				c.writesNothing("aplicar", mixed, 409, "contencion")
				c.writesNothing("aplicar", base, 200, "sin_cambios")
				c.writesNothing("comparar", mixed, 200, "")
				release()
				c.applies(mixed, mixedRows)
				assert.Empty(t, c.causes())
			})
		})
	}
}

func TestOnlyTheRoomTypesThatAnApplyTouchesAreAwaited(t *testing.T) {
	c := sealed(t, dbtest.MySQL(t), impatient)
	c.hold(portal.RoomTypes + " WHERE idTipoHabitacion = 1")
	changes := sample.Changes{sample.RoomPrices + "0.tipoHabitacionPrecioImporte": 1, sample.PackagePrices + "0.tipoHabitacionPaqueteImporte": 2}
	for i := 1; i < 11; i++ {
		changes[fmt.Sprint(sample.RoomTypes, i, ".tipoHabitacionCantidad")] = 99
	}
	others := base.Edit(changes)
	c.applies(others, summary{Actualizados: 12})
	c.applies(others.Edit(sample.Changes{"catalogos.tipoHabitacionPrecio": others.Rows("tipoHabitacionPrecio")[1:]}), summary{Borrados: 1})
	c.writesNothing("aplicar", others, 409, "contencion") // the price comes back, and needs its room type
}

func TestRoomTypesAreLockedBeforeTheFirstWrite(t *testing.T) {
	c := sealed(t, dbtest.MySQL(t), patient)
	release := c.hold(portal.RoomTypes + " WHERE idTipoHabitacion = 1")
	replies := c.applyBlocked(renamed.Edit(sample.Changes{sample.RoomPrices + "0.tipoHabitacionPrecioAnioAplicacion": 2040}), "SELECT % ORDER BY idTipoHabitacion FOR UPDATE")
	assert.Len(t, c.db.Rows(t, "SELECT 1 FROM rsv_extras"+c.db.SkipLocked()), 2, "the extra is not written yet")
	release()
	assert.Equal(t, summary{Insertados: 1, Actualizados: 1, Borrados: 1}, (<-replies).Data.Resumen)
}
