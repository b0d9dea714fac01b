package reservaciones_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAHoldIsNeverLinked(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		kept, cancelled := c.booked(onHold), c.booked(onHold)
		c.ok(c.cancel(cancelled))
		for _, id := range []int{kept, cancelled} {
			code, output := run(t, c.db, "", "reservations", "link", strconv.Itoa(id), "7")
			assert.Equal(t, 1, code)
			assert.Contains(t, output, "is a hold")
		}
	})
}

func TestAListFromStandardInputLinksASaleThatStaysItsOwners(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		id := c.booked(order())
		c.db.Script(t, "UPDATE rsv_replicacion SET replicacionEstado = 'Replicado'; UPDATE rsv_reservacion SET reservacionEstado = 'Reservado'")
		row := c.db.Row(t, "SELECT 7, membresiaNo, reservacionFechaLlegada, reservacionFechaSalida FROM rsv_reservacion JOIN wd_membresia USING (idMembresia)")
		code, output := run(t, c.db, "id|socio|llegada|salida\n"+row, "reservations", "link", "--list", "-")
		assert.Equal(t, 0, code)
		assert.Contains(t, output, fmt.Sprintf("Reservations linked: 1\n  portal id %d, private id 7\n", id))
		c.ok(c.read(id))
	})
}
