package demo

import (
	"context"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/deploy/internal/report"
	"github.com/espejo-replica/espejo/deploy/internal/stack"
	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/internal/summary"
	"github.com/espejo-replica/espejo/internal/textfile"
)

// visitor looks around once the demo has told where the console is.
type visitor struct {
	said  string
	visit func(said string)
}

func (v *visitor) Write(text []byte) (int, error) {
	if v.said += string(text); strings.Contains(string(text), "Ctrl-C") {
		v.visit(v.said)
	}
	return len(text), nil
}

func TestKeepLeavesAWeekOfWorkAndServesUntilItIsEnded(t *testing.T) {
	dbtest.Slow(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var printed strings.Builder
	out := &visitor{visit: func(said string) {
		defer cancel()
		source, err := settings.Source{}.WithFile(regexp.MustCompile(`--env-file (.+)\. Ctrl-C`).FindStringSubmatch(said)[1], textfile.Encoding{})
		assert.NoError(t, err)
		command := report.Command(&cli.Env{Source: source}, stack.Services()...)
		command.SetOut(&printed)
		assert.Zero(t, cli.Run(ctx, command, []string{"--json", "--days", "8"}))
	}}
	require.NoError(t, run(ctx, out, chapters, true))
	assert.Regexp(t, `The console is at http://127\.0\.0\.1:\d+ \(password \w+\)`, out.said)

	var week summary.Report
	require.NoError(t, json.Unmarshal([]byte(printed.String()), &week))
	assert.Equal(t, summary.Waiting{StuckMarks: 1, Held: 1, OtherMember: 1, Requests: 1, Payments: 1}, week.Reservations.Waiting)
	for _, whole := range week.Reservations.Days[1:6] {
		assert.True(t, whole.Received > 1 && whole.Offered > 1, "%+v", whole)
	}
	assert.Equal(t, 1, week.Reservations.Rejected)
	assert.Less(t, time.Duration(week.Reservations.LongestSeconds)*time.Second, 5*time.Minute, "the leaps of the calendar are no part of the desk's time")
	assert.Greater(t, week.Reservations.Payments, 5)
	assert.Equal(t, 3+1+10+4, week.Rates.Changes, "the first rates, the repair, the new prices and the rise")
	assert.GreaterOrEqual(t, len(week.Incidents.Opened), 6)
}
