package guard

import (
	"math"
	"time"

	"golang.org/x/time/rate"
)

// Budget is a number of requests a minute, all of which may come at once.
type Budget struct{ limiter *rate.Limiter }

// NewBudget returns a full budget. Zero is no limit.
func NewBudget(perMinute int) Budget {
	if perMinute == 0 {
		return Budget{}
	}
	return Budget{rate.NewLimiter(rate.Limit(float64(perMinute)/time.Minute.Seconds()), perMinute)}
}

// Spend takes one request. If there is none left, it gives the seconds until there is.
func (b Budget) Spend(now time.Time) (retryAfter int, ok bool) {
	if b.limiter == nil || b.limiter.AllowN(now, 1) {
		return 0, true
	}
	wait := (1 - b.limiter.TokensAt(now)) / float64(b.limiter.Limit())
	return max(1, int(math.Ceil(wait))), false
}
