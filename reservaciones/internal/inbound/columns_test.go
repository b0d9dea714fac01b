package inbound_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/envelope"
	tables "github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/reservaciones/internal/members"
	"github.com/espejo-replica/espejo/reservaciones/internal/replicatest"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

func TestACharacterThatAColumnLacksIsReplacedAndIsNoChange(t *testing.T) {
	t.Parallel()
	db := replicatest.Seed(t, dbtest.MySQL(t))
	db.Script(t, `ALTER TABLE rsv_reservacion CONVERT TO CHARACTER SET utf8mb3; ALTER TABLE wd_membresia CONVERT TO CHARACTER SET latin1;
		ALTER TABLE rsv_reservacionhabitacion CONVERT TO CHARACTER SET latin1`)
	p, pool := startBare(t, db)
	const notes, stored = "Peña 🎂 Łódź", "Peña ? Łódź|Peña ? ?ód?"
	const notesOf = "SELECT reservacionNotas, reservacionHabitacionNotas FROM rsv_reservacion JOIN rsv_reservacionhabitacion USING (idReservacion) WHERE idReservacion = ?"
	sent := snapshot(7).With(body{replicatest.Header + "reservacionNotas": notes, replicatest.Room + "reservacionHabitacionNotas": notes})
	p.Expect("200", entrante, sent)
	assert.Equal(t, stored, db.Row(t, notesOf, 1))
	cost := func(sent body) int {
		return replicatest.Statements(t, pool, func() { p.Expect("200", entrante, sent) })
	}
	p.Expect("200", entrante, snapshot(8))
	assert.Equal(t, cost(snapshot(8).Version(4)), cost(sent.Version(4)), "no room is written again")

	require.NoError(t, pool.Write(t.Context(), func(tx *database.Tx) error {
		found, err := store.Load(tx, 1)
		require.NoError(t, err)
		sale := found[0]
		sale.Pointer, sale.Notes.String, sale.Rooms[0].Notes.String = 0, notes, notes
		return store.Insert(tx, &sale)
	}))
	assert.Equal(t, stored, db.Row(t, notesOf, 3), "the store fits what a sale gives it")

	p.Expect("422 membresia_no_localizada", entrante, snapshot(9).With(body{replicatest.Header + "membresiaNo": "100🎂"}))
	_, err := members.ByNumberOrEmail(pool.Read(t.Context()), "🎂@example.com")
	assert.ErrorIs(t, err, envelope.ErrNoMember)
}

func TestTheBeneficiarysColumnMayGoAndComeBack(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		p, pool := startBare(t, replicatest.Seed(t, db))
		p.Expect("200", entrante, snapshot(7))
		for i, first := range []func(){
			func() { p.Expect("200", entrante, snapshot(8)) },
			func() { p.Expect("200", entrante, snapshot(7).Version(40)) },
			func() {
				_, err := store.Load(pool.Read(t.Context()), 1)
				require.NoError(t, err)
			},
			func() { p.Run(0, "reservations move 7 1001") },
		} {
			db.Script(t, "ALTER TABLE rsv_reservacion DROP COLUMN beneficiarioNombreCompleto")
			first()
			db.Script(t, "ALTER TABLE rsv_reservacion ADD COLUMN beneficiarioNombreCompleto varchar(150)")
			q := pool.Read(t.Context())
			require.NoError(t, tables.SchemaOf(q).RefreshOn(q))
			p.Expect("200", entrante, snapshot(20+i))
			assert.Equal(t, "Socio de ejemplo", db.Row(t, "SELECT beneficiarioNombreCompleto FROM rsv_reservacion WHERE idReservacionPrivado = ?", 20+i))
		}
	})
}
