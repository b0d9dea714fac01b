package load

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
)

// firstHeldID is above any id that EntranteNew reaches. Reservations from it on are of members that are not seeded.
const firstHeldID = 50_000_000

// Hold follows SeedReservations, on MariaDB. It sends count new reservations of members that the portal lacks.
// mend adds those members, and gives the time until Espejo has applied all by itself, its wait to notice included.
func Hold(ctx context.Context, t Target, count int) (mend func() (time.Duration, error), err error) {
	senders, sending := errgroup.WithContext(ctx)
	send := entrante(t, 422, "membresia_no_localizada", nil, func(turn int) reservation { return reservation{firstHeldID + turn, 1} })
	for i := range Connections {
		senders.Go(func() (err error) {
			w := &worker{client: client{Target: t}, index: i}
			defer w.close()
			for n := 0; n*Connections+i < count && err == nil && sending.Err() == nil; n++ {
				_, err = send(w, n)
			}
			return err
		})
	}
	return func() (time.Duration, error) { return awaitApplied(ctx, t, count) }, senders.Wait()
}

func awaitApplied(ctx context.Context, t Target, count int) (time.Duration, error) {
	applied, err := stores(t, effect{reservations: 1, versions: 1}, nil)
	if err != nil {
		return 0, err
	}
	if _, err := t.DB.Exec("INSERT INTO wd_membresia (membresiaNo, membresiaNombre) SELECT membresiaNo + ?, membresiaNombre FROM wd_membresia", members); err != nil {
		return 0, err
	}
	start := time.Now()
	ctx, cancel := context.WithTimeout(ctx, time.Minute+time.Duration(count)*20*time.Millisecond)
	defer cancel()
	for waiting := true; waiting; time.Sleep(100 * time.Millisecond) {
		if err := t.DB.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM espejo_retenidas)").Scan(&waiting); err != nil {
			return 0, fmt.Errorf("wait for the held snapshots: %w", err)
		}
	}
	return time.Since(start), applied.verify(count)
}
