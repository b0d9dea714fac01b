package held_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/reservaciones/internal/held"
	"github.com/espejo-replica/espejo/reservaciones/internal/replicatest"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// backlog holds the snapshots of some pointers at once, each for the member that numberOf gives it.
func (c *club) backlog(from, to int, numberOf func(pointer int) string) {
	c.t.Helper()
	template := string(snapshot(0).With(body{"idReservacionPrivado": "POINTER", member: "MEMBER"}).JSON())
	var rows []held.Snapshot
	for pointer := from; pointer < to; pointer++ {
		number := numberOf(pointer)
		rows = append(rows, held.Snapshot{
			Pointer: store.Pointer(pointer), Version: 3, Member: number, Received: c.Clock.Now().Unix(),
			Cause: held.Cause{Motivo: "membresia_no_localizada", Wait: held.ForMember(number)},
			Body:  []byte(strings.NewReplacer("POINTER", strconv.Itoa(pointer), "MEMBER", number).Replace(template)),
		})
	}
	for batch := range slices.Chunk(rows, 500) {
		require.NoError(c.t, c.DB.Write(c.t.Context(), func(tx *database.Tx) error { return tx.Create(&batch).Error }))
	}
}

func ownNumber(pointer int) string { return fmt.Sprint("N", pointer) }
func oneNumber(int) string         { return "A" }

func TestABacklogOfSeveralPagesIsAppliedInOneRound(t *testing.T) {
	dbtest.Slow(t)
	each(t, func(t *testing.T, c *club) {
		c.backlog(1000, 2010, oneNumber)
		c.backlog(3000, 5500, ownNumber)
		c.admit("A", "N3000", "N4500", "N5499")
		assert.Equal(t, "1013|2497", c.DB.Row(t, "SELECT COUNT(*), (SELECT COUNT(*) FROM espejo_retenidas) FROM rsv_reservacion"))
		assert.Contains(t, c.Run(0, "reservations rewind"), "Held snapshots dropped: 2497")
	})
}

// BenchmarkBacklog runs on one connection beside 50,000 held snapshots, each for a member of its own.
func BenchmarkBacklog(b *testing.B) {
	const waiting, batch = 50_000, 2000
	c := start(b, replicatest.Seed(b, dbtest.MySQL(b)))
	c.backlog(1, waiting+1, ownNumber)
	next := waiting + 1
	b.Run("round", func(b *testing.B) {
		for b.Loop() {
			c.round()
		}
	})
	b.Run("entrante", func(b *testing.B) {
		template := string(snapshot(0).With(body{"idReservacionPrivado": "POINTER"}).JSON())
		for ; b.Loop(); next++ {
			require.Equal(b, "200", c.Call(b.Context(), "entrante", []byte(strings.Replace(template, "POINTER", strconv.Itoa(next), 1))).Outcome())
		}
	})
	b.Run("replay", func(b *testing.B) {
		for ; b.Loop(); next += batch {
			b.StopTimer()
			c.backlog(next, next+batch, func(int) string { return "1001" })
			b.StartTimer()
			c.round()
		}
		b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*batch), "ns/snapshot")
	})
}
