package load

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// SlowestSaleInBurst sells one room after another while that many year-long calendars are asked for, 5,000 a second,
// each on a connection of its own.
func SlowestSaleInBurst(ctx context.Context, t Target, calendars int) (slowest time.Duration, err error) {
	s, err := openShop(t)
	if err != nil {
		return 0, err
	}
	var (
		readers  errgroup.Group
		answered atomic.Int64
	)
	go func() {
		began := time.Now()
		for i := range calendars {
			time.Sleep(time.Until(began.Add(time.Duration(i) * time.Second / 5000)))
			readers.Go(func() error {
				reader := client{Target: t}
				defer answered.Add(1)
				defer reader.close()
				reply, err := reader.roundTrip(fmt.Sprintf("/api/v1/calendario?desde=%d-01-01&hasta=%d-01-01", year+1, year+2), "Authorization: Bearer "+t.Key, nil)
				if err == nil && reply.status != http.StatusOK && reply.status != http.StatusTooManyRequests {
					err = reply.wrong("200 or 429")
				}
				return err
			})
		}
	}()
	member := &client{Target: t}
	defer member.close()
	const unusedTurn = 100_000_000
	for turn := unusedTurn; answered.Load() < int64(calendars); turn++ {
		_, took, err := s.sell(member, turn)
		if err != nil || ctx.Err() != nil {
			return 0, errors.Join(err, ctx.Err())
		}
		slowest = max(slowest, took)
	}
	return slowest, readers.Wait()
}
