package simulation

import (
	"context"
	"database/sql"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/espejo-replica/espejo/gateway/client/reservaciones"
	"github.com/espejo-replica/espejo/tests/simulation/internal/check"
)

// latecomers are the members and room types that the desk names before the portal has them.
type latecomers struct {
	*desk
	db                       *sql.DB
	lastMember, lastRoomType int
}

func newLatecomers(desk *desk, db *sql.DB) *latecomers {
	return &latecomers{desk: desk, db: db, lastMember: 5000, lastRoomType: 100}
}

func (l *latecomers) member(ctx context.Context, dice *rand.Rand) {
	l.lastMember++
	number := strconv.Itoa(l.lastMember)
	l.ahead(ctx, dice, "membresia_no_localizada", func(f *folio, first reservaciones.Snapshot) {
		first.Reservation.MemberNo = number
		l.save(f, first)
		f.earlier = f.current
	}, func() bool {
		_, err := l.db.ExecContext(ctx, "INSERT IGNORE INTO wd_membresia (membresiaNo) VALUES (?)", number)
		return err == nil
	})
}

// roomType comes as a second version's new room. The first version may have been applied by then, or not.
func (l *latecomers) roomType(ctx context.Context, dice *rand.Rand) {
	l.lastRoomType++
	l.ahead(ctx, dice, "catalogo_desconocido", func(f *folio, first reservaciones.Snapshot) {
		l.save(f, first)
		l.mu.Unlock()
		sleep(ctx, between(dice, 0, 100*time.Millisecond))
		l.mu.Lock()
		first.Rooms = append(cloneRooms(first.Rooms), l.newRoom(dice, first.Reservation))
		first.Rooms[1].RoomTypeID = int64(l.lastRoomType)
		l.save(f, first)
	}, func() bool {
		l.rates.addRoomType(l.lastRoomType)
		return l.db.QueryRowContext(ctx, "SELECT 1 FROM rsv_tipohabitacion WHERE idTipoHabitacion = ?", l.lastRoomType).Scan(new(int)) == nil
	})
}

// ahead makes a folio that the portal must refuse, and then mends the cause: mostly after the refusal, and at times in a race with it.
// Nobody edits the folio from then on, so only the portal can apply it.
func (l *latecomers) ahead(ctx context.Context, dice *rand.Rand, refusal string, write func(*folio, reservaciones.Snapshot), mend func() bool) {
	l.mu.Lock()
	first := l.walkIn(dice, l.journal.subject("late"))
	f := l.file(first)
	f.record.Refusal, f.record.MendedAt = refusal, check.Never
	write(f, first)
	l.mu.Unlock()

	sent := func() bool {
		l.mu.Lock()
		defer l.mu.Unlock()
		return !l.unsent[first.PrivateID]
	}
	if percent(dice, 40) && insist(ctx, sent) {
		l.mu.Lock()
		l.edit(f, dice)
		l.mu.Unlock()
	}
	if (percent(dice, 25) || insist(ctx, sent)) && insist(ctx, mend) {
		l.mu.Lock()
		defer l.mu.Unlock()
		f.record.MendedAt = l.journal.now()
	}
}
