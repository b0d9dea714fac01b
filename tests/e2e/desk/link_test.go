package desk

import (
	"context"
	"database/sql"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/gateway/client"
	"github.com/espejo-replica/espejo/gateway/client/reservaciones"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

// sqlOutbox is the outbox of the client's README.
type sqlOutbox struct {
	db        *dbtest.Database
	snapshots map[int64]reservaciones.Snapshot
}

func (o sqlOutbox) change(t *testing.T, snapshot reservaciones.Snapshot) {
	t.Helper()
	o.snapshots[snapshot.PrivateID] = snapshot
	o.db.Exec(t, "REPLACE INTO marks VALUES (?, ?, NULL)", snapshot.PrivateID, snapshot.Version)
}

func (o sqlOutbox) Open(ctx context.Context, after int64, limit int) (ids []int64, err error) {
	err = o.db.Read(ctx).Raw("SELECT id FROM marks WHERE id > ? AND parked IS NULL ORDER BY id LIMIT ?", after, limit).Scan(&ids).Error
	return ids, err
}

func (o sqlOutbox) Load(_ context.Context, id int64) (reservaciones.Snapshot, error) {
	return o.snapshots[id], nil
}

func (o sqlOutbox) Close(ctx context.Context, id, version int64) error {
	return o.db.Read(ctx).Exec("DELETE FROM marks WHERE id = ? AND version <= ?", id, version).Error
}

func (o sqlOutbox) Park(ctx context.Context, id, version int64, reason error) error {
	return o.db.Read(ctx).Exec("UPDATE marks SET parked = ? WHERE id = ? AND version <= ?", reason.Error(), id, version).Error
}

// The client's own tests script the gateway's replies; this holds its types to the real ones.
func TestTheClientAgainstARealEspejo(t *testing.T) {
	t.Parallel()
	d := start(t, dbtest.SQLite(t))
	c, err := client.New(client.Config{URL: d.URL, Secret: rig.Secret, Legacy: true, Alert: func(error) {}})
	require.NoError(t, err)
	defer c.Close()
	d.Post(t, rig.Aplicar, rig.Catalogue(t)).Require(t, 200)
	d.Book(t, d.Key(t, "web"), "key-0001", rig.Booking(t))

	var booked reservaciones.Snapshot
	poller := reservaciones.Poller{Client: c, Decide: func(_ context.Context, b reservaciones.Booking) (reservaciones.Verdict, error) {
		room := &b.Rooms[0]
		room.PrivateID, room.Packages[0].PrivateID, room.Extras[0].PrivateID = 61, 72, 83
		booked = reservaciones.Snapshot{PrivateID: 2, Version: 1, Reservation: b.Reservation, Rooms: b.Rooms}
		return reservaciones.Verdict{Outcome: reservaciones.Accepted, PrivateID: 2, Rooms: b.Rooms}, nil
	}}
	taken, err := poller.Once(t.Context())
	require.NoError(t, err)
	require.Equal(t, 1, taken)
	detail := []string{"rsv_reservacionhabitacion", "rsv_reservacionhabitacionpaquete", "rsv_reservacionhabitacionextra"}
	before := d.DB.Dump(t, detail...)

	marks := sqlOutbox{dbtest.MySQL(t), map[int64]reservaciones.Snapshot{}}
	marks.db.Exec(t, "CREATE TABLE marks (id int PRIMARY KEY, version int, parked text) CHARSET=utf8mb4")
	var stranger reservaciones.Snapshot
	require.NoError(t, json.Unmarshal(rig.Encode(t, rig.Reservation(t).Set("idReservacionPrivado", 1).Set("reservacion.membresiaNo", "9999")), &stranger))
	marks.change(t, stranger)
	marks.change(t, booked)
	require.ErrorContains(t, (&reservaciones.Pusher{Client: c, Outbox: marks}).Once(t.Context()), "reservation 1: parked")

	assert.Contains(t, marks.db.Row(t, "SELECT id, parked FROM marks"), "1|422 membresia_no_localizada")
	assert.Equal(t, before, d.DB.Dump(t, detail...), "a booking sent back as it came changes no detail")
	findings, err := reservaciones.Reconcile(t.Context(), c, []reservaciones.Expected{{PrivateID: 2, Version: 1}})
	require.NoError(t, err)
	assert.Empty(t, findings)

	require.NoError(t, c.Report(t.Context(), client.Incident{Code: "R1", Cause: "cola", Subject: "1", Message: "Marca apartada."}))
	d.AwaitIncident(t, "R1", "1")
}

func TestAnAmountKeepsItsValueFromTheDesksColumnToThePortals(t *testing.T) {
	t.Parallel()
	d, desk := start(t, dbtest.SQLite(t)), dbtest.MySQL(t)
	d.Post(t, rig.Aplicar, rig.Catalogue(t)).Require(t, 200)
	c, err := client.New(client.Config{URL: d.URL, Secret: rig.Secret})
	require.NoError(t, err)
	defer c.Close()
	var snapshot reservaciones.Snapshot
	require.NoError(t, json.Unmarshal(rig.Encode(t, rig.Reservation(t)), &snapshot))
	push := func() {
		snapshot.Version, snapshot.Hash = snapshot.Version+1, ""
		_, err := reservaciones.Push(t.Context(), c, snapshot)
		require.NoError(t, err)
	}
	db, err := sql.Open("mysql", desk.DSN())
	require.NoError(t, err)
	defer db.Close()
	desk.Exec(t, "CREATE TABLE amounts (exact decimal(12,2), approximate double(18,2), whole int)")
	amount := reservaciones.Decimal(600000)
	_, err = db.ExecContext(t.Context(), "INSERT INTO amounts VALUES (?, ?, ?)", amount, amount, amount)
	require.NoError(t, err)
	assert.Equal(t, "1", desk.Row(t, "SELECT COUNT(*) FROM amounts WHERE exact = 6000 AND approximate = 6000 AND whole = 6000"))

	for _, column := range []string{"exact", "approximate", "whole"} {
		snapshot.Reservation.Amount = 0
		row := db.QueryRowContext(t.Context(), "SELECT "+column+" FROM amounts WHERE whole > ?", 0)
		require.NoError(t, row.Scan(&snapshot.Reservation.Amount))
		push()
		assert.Equal(t, "1", d.DB.Row(t, "SELECT COUNT(*) FROM rsv_reservacion WHERE reservacionImporte = 6000"), column)
	}

	t.Run("and a deleted reservation is sent as the README says", func(t *testing.T) {
		snapshot.Reservation.State, snapshot.Rooms = "Cancelado", []reservaciones.Room{}
		push()
		assert.Equal(t, "Cancelado|Cancelado", d.DB.Row(t,
			"SELECT reservacionEstado, reservacionHabitacionEstado FROM rsv_reservacion JOIN rsv_reservacionhabitacion USING (idReservacion)"))
	})
}
