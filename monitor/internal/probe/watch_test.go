package probe_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/monitor/internal/probe"
)

// diary notes each verdict with its second.
type diary struct {
	began time.Time
	lines []string
}

func (d *diary) second() int        { return int(time.Since(d.began).Seconds()) }
func (d *diary) Up(context.Context) { d.lines = append(d.lines, fmt.Sprint("up ", d.second())) }
func (d *diary) Down(context.Context, error) {
	d.lines = append(d.lines, fmt.Sprint("down ", d.second()))
}

func TestVerdicts(t *testing.T) {
	for name, each := range map[string]struct {
		downFrom, downUntil int
		want                []string
	}{
		"an outage is told every five seconds, and its end at once": {5, 19, []string{"up 0", "down 7", "down 12", "down 17", "up 19"}},
		"a quick restart is no outage":                              {10, 12, []string{"up 0", "up 5", "up 12", "up 17", "up 22"}},
		"a service may start later than the monitor":                {0, 10, []string{"up 10", "up 15", "up 20"}},
		"but not much later":                                        {0, 99, []string{"down 10", "down 15", "down 20"}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), 23*time.Second)
				defer cancel()
				d := &diary{began: time.Now()}
				probe.Usual.Watch(ctx, func(context.Context) error {
					if d.second() >= each.downFrom && d.second() < each.downUntil {
						return errors.New("connection refused")
					}
					return nil
				}, d)
				require.Equal(t, each.want, d.lines)
			})
		})
	}
}
