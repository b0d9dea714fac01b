package inbound_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/reservaciones/internal/replicatest"
)

// numbered has its pointer in every row, so that a row under another's parent shows.
func numbered(pointer, version int) body {
	return snapshot(pointer).Version(version).Rooms(replicatest.RoomOf(pointer, pointer), replicatest.RoomOf(1000+pointer, 1000+pointer)).
		With(body{"reservacion.reservacionNotas": fmt.Sprint(pointer, " v", version)})
}

func TestSnapshotsThatShareATransactionEachGetTheirOwnRowsAndOutcome(t *testing.T) {
	t.Parallel()
	db := replicatest.Seed(t, dbtest.MySQL(t))
	// The pause lets the others queue, and NOW is the same for the rows of one statement.
	db.Script(t, `CREATE TABLE sentencias (inicio datetime(6));
		CREATE TRIGGER lenta BEFORE INSERT ON rsv_reservacion FOR EACH ROW BEGIN
			IF NEW.idReservacionPrivado = 77 THEN SIGNAL SQLSTATE '45000'; END IF;
			INSERT INTO sentencias SELECT NOW(6) FROM DUAL WHERE SLEEP(0.003) = 0;
		END`)
	p := replicatest.Start(t, db, nil)
	require.Equal(t, map[string]int{"200": 40}, atOnce(t, p, 40, func(i int) body { return numbered(1+i, 1) }))
	statements, err := strconv.Atoi(db.Row(t, "SELECT COUNT(DISTINCT inicio) FROM sentencias"))
	require.NoError(t, err)
	require.Less(t, statements, 40, "some must have shared")

	assert.Equal(t, map[string]int{"200": 79, "422 rechazo_base": 1}, atOnce(t, p, 80, func(i int) body { return numbered(1+i*37%80, 2) }))
	assert.Equal(t, "158", db.Row(t, `SELECT COUNT(*) FROM rsv_reservacion JOIN rsv_reservacionhabitacion USING (idReservacion)
		JOIN rsv_reservacionhabitacionpaquete USING (idReservacionHabitacion) JOIN rsv_reservacionhabitacionextra USING (idReservacionHabitacion)
		WHERE reservacionNotas = CONCAT(idReservacionPrivado, ' v2') AND idReservacionHabitacionPrivado % 1000 = idReservacionPrivado
		AND idReservacionHabitacionPaquetePrivado = idReservacionHabitacionPrivado AND idReservacionHabitacionExtraPrivado = idReservacionHabitacionPrivado`))
	assert.Equal(t, []string{"cambiada|40", "recibida|79"}, db.Rows(t,
		"SELECT tipo, COUNT(*) FROM espejo_historial JOIN rsv_reservacion USING (idReservacion, idReservacionPrivado) GROUP BY tipo ORDER BY tipo"))
	p.Run(0, "reservations drift")
}

func TestASnapshotThatWaitsForALockHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	p := replicatest.Start(t, replicatest.Seed(t, dbtest.MySQL(t)), nil)
	require.Equal(t, map[string]int{"200": 20}, atOnce(t, p, 20, func(i int) body { return numbered(1+i, 1) }))
	release := p.DB.Hold(t, "SELECT 1 FROM rsv_reservacion WHERE idReservacionPrivado = 1 FOR UPDATE")
	outcomes := make(chan string, 20)
	for i := range 20 {
		sent := numbered(1+i, 2).JSON()
		go func() { outcomes <- fmt.Sprint(i == 0, " ", p.Call(t.Context(), entrante, sent).Outcome()) }()
	}
	for range 19 {
		require.Equal(t, "false 200", <-outcomes)
	}
	release()
	assert.Equal(t, "true 200", <-outcomes)
}
