package compat

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

// Each case adds to the sample a booking of 9270.00, as format 2 would have left it.
func TestEachPaymentOfFormat2GetsItsAccount(t *testing.T) {
	t.Parallel()
	cases := []struct {
		payments, covered, state, want string
	}{
		{"('a', 9270, 'CONFIRMADO')", "9270", "Reservado", "CONFIRMADO 9270.00 0.00 0.00 false"},
		{"('a', 9270, 'INCIERTO'), ('b', 1, 'RECHAZADO')", "NULL", "Reservado", "INCIERTO 0.00 9270.00 0.00 false"},
		{"('a', 600, 'EN_REVISION')", "NULL", "Reservado", "EN_REVISION 600.00 8670.00 0.00 true"},
		{"('a', 5000, 'EN_REVISION'), ('b', 4270, 'EN_REVISION')", "NULL", "Reservado", "CONFIRMADO 9270.00 0.00 0.00 false"},
		{"('a', 600, 'REEMPLAZADO'), ('b', 9270, 'CONFIRMADO')", "9270", "Reservado", "EN_REVISION 9870.00 0.00 600.00 true"},
		{"('a', 9270, 'CONFIRMADO'), ('b', 9270, 'NO_APLICADO')", "9270", "Reservado", "EN_REVISION 18540.00 0.00 9270.00 true"},
		{"('a', 9270, 'CONFIRMADO'), ('b', 9270, 'RESUELTO')", "9270", "Reservado", "CONFIRMADO 9270.00 0.00 0.00 false"},
		{"('a', 600, 'RESUELTO')", "NULL", "Reservado", "PENDIENTE 0.00 9270.00 0.00 false"},
		{"('a', 600, 'CONFIRMADO')", "9270", "Reservado", "CONFIRMADO 600.00 0.00 0.00 false"},
		{"('a', 9999, 'CONFIRMADO')", "9270", "Reservado", "CONFIRMADO 9999.00 0.00 0.00 false"},
		{"('a', 600, 'CONFIRMADO'), ('b', 50, 'NO_APLICADO')", "9270", "Reservado", "EN_REVISION 650.00 0.00 50.00 true"},
		{"('a', 9000, 'CONFIRMADO')", "9000", "Reservado", "EN_REVISION 9000.00 270.00 0.00 true"},
		{"('a', 9270, 'CONFIRMADO')", "9270", "Cancelado", "EN_REVISION 9270.00 0.00 9270.00 true"},
	}
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		held := load(t, "testdata/format-2", db)
		for i, each := range cases {
			db.Script(t, fmt.Sprintf(`
				INSERT INTO rsv_reservacion (idReservacion, idMembresia, reservacionEstado, reservacionTipo, reservacionFechaLlegada, reservacionFechaSalida,
					reservacionImporte, reservacionNoHabitaciones) VALUES (%[1]d, 1, '%[2]s', 'Socio', '2090-01-01', '2090-01-04', 9270, 1);
				INSERT INTO rsv_replicacion (idReplicacion, idReservacion, replicacionEstado, replicacionFechaAlta) VALUES (%[1]d, %[1]d, 'Replicado', '2026-01-01 00:00:00');
				INSERT INTO espejo_ventas SELECT %[1]d, %[1]d, integracion, 'llave-%[1]d', 'PENDIENTE', 1 FROM espejo_ventas WHERE idReservacion = 2;
				INSERT INTO espejo_seguimiento VALUES (%[1]d, 1, 0, '2090-01-01', '2026-01-01 00:00:00', 0, NULL, 0, %[3]s, 9270, '', 0, NULL, 0);
				INSERT INTO espejo_pagos (idReservacion, referencia, importe, estado) VALUES %[4]s`,
				100+i, each.state, each.covered, strings.ReplaceAll(each.payments, "(", fmt.Sprint("(", 100+i, ", "))))
		}
		d := rig.Start(t, rig.Together, db)
		listed := d.Run(t, "payments", "list", "--json").OK(t)
		for i, each := range cases {
			booking := d.API(t, held.Key, http.MethodGet, fmt.Sprint("reservaciones/", 100+i), nil)
			assert.Equal(t, each.want, texts(booking, "progreso.pago", "datos.pagado", "datos.saldo", "datos.porDevolver", "requiereRevision"), each.payments)
			assert.Equal(t, strings.HasSuffix(each.want, "true"), strings.Contains(listed, fmt.Sprint(`"idReservacion": `, 100+i)), each.payments)
		}
	})
}
