package incidents_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/monitor/internal/incidents"
	"github.com/espejo-replica/espejo/monitor/internal/tables"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

const (
	gather = 10 * time.Second
	remind = 30 * time.Minute
)

var start = time.Date(2027, time.March, 12, 16, 40, 0, 0, time.UTC)

type fixture struct {
	*incidents.Store
	t     *testing.T
	ctx   context.Context
	clock *clock.Manual
}

func each(t *testing.T, test func(*testing.T, fixture)) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) {
		require.NoError(t, db.Prepare(t.Context(), tables.Migrations))
		now := clock.NewManual(start)
		test(t, fixture{incidents.NewStore(db.DB, now, incidents.Timing{Gather: gather, Remind: remind}), t, t.Context(), now})
	})
}

func report(code incident.Code, subject, cause string) incident.Event {
	return incident.Event{Report: &incident.Report{Code: code, Subject: subject, Cause: cause}}
}

func clearance(code incident.Code, subject, cause string) incident.Event {
	return incident.Event{Clear: &incident.Clearance{Codes: []incident.Code{code}, Subject: subject, Cause: cause}}
}

func many(code incident.Code, from, count int) (events []incident.Event) {
	for i := range count {
		events = append(events, report(code, fmt.Sprint(from+i), ""))
	}
	return events
}

func (f fixture) record(events ...incident.Event) {
	f.t.Helper()
	require.NoError(f.t, f.Record(f.ctx, incident.Batch{Events: events}))
}

func (f fixture) changed(count int, err error) int {
	f.t.Helper()
	require.NoError(f.t, err)
	return count
}

// listed spells each incident as code|subject|cause|times|state.
func (f fixture) listed(filter incidents.Filter) (lines []string) {
	f.t.Helper()
	found, err := f.List(f.ctx, filter)
	require.NoError(f.t, err)
	for _, each := range found {
		lines = append(lines, fmt.Sprintf("%s|%s|%s|%d|%s", each.Code, each.Subject, each.Cause, each.Times, each.State))
	}
	return lines
}

var everything = incidents.Filter{All: true}

// toldAfter moves the clock, and spells each digest that is then due as "notice code:named/count ...".
func (f fixture) toldAfter(wait time.Duration, only ...incident.Code) (lines []string) {
	f.t.Helper()
	f.clock.Advance(wait)
	_, err := f.Announce(f.ctx, func(due incidents.Due) error {
		digests, err := due.Digests(only...)
		for _, digest := range digests {
			words := []string{string(digest.Notice)}
			for _, group := range digest.Groups {
				words = append(words, fmt.Sprintf("%s:%d/%d", group.Code, len(group.Named), group.Count))
			}
			lines = append(lines, strings.Join(words, " "))
		}
		return err
	})
	assert.NoError(f.t, err)
	return lines
}

func TestRepeatsCountUpOnOneRecord(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		first, latest := report("R4", "7", "a"), report("R4", "7", "a")
		first.Report.Context, first.AgeSeconds = map[string]string{"viejo": "1"}, 60
		latest.Report.Message, latest.Report.Context, latest.Repeats = "el último 🙂", map[string]string{"ñ": `"'`}, 3
		f.record(first, first)
		f.clock.Advance(time.Hour)
		f.record(latest)

		found, err := f.List(f.ctx, everything)
		require.NoError(t, err)
		require.Equal(t, []incidents.Incident{{
			ID: 1, Report: *latest.Report, Times: 6, State: incidents.Open, OpenedAt: start.Add(-time.Minute), LastAt: start.Add(time.Hour),
		}}, found)
	})
}

func TestSignaturesCompareByteForByte(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.record(report("R1", "ana", "x"), report("R1", "Ana", "x"), report("R1", "aná", "x"), report("R1", "ana ", "x"),
			report("r1", "ana", "x"), report("R1", "a|b", "c"), report("R1", "a", "b|c"))
		require.Len(t, f.listed(everything), 7)
		require.Equal(t, []string{"R1|ana|x|1|abierta"}, f.listed(incidents.Filter{Code: "R1", Subject: "ana"}))
		f.record(clearance("R1", "ana", ""))
		require.Equal(t, []string{"R1|ana|x|1|resuelta"}, f.listed(incidents.Filter{State: incidents.Resolved}))
	})
}

func TestAClearanceResolvesOnlyWhatItMatches(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.record(report("R18", "catalogo", "deriva"), report("R18", "catalogo", "contrato"), report("E8", "1", ""), report("E8", "2", ""), report("E3", "1", ""))
		f.record(clearance("R18", "catalogo", "deriva"), clearance("E8", "", ""), clearance("E3", "2", ""))
		require.Equal(t, []string{"R18|catalogo|contrato|1|abierta", "E3|1||1|abierta"}, f.listed(incidents.Filter{}))
	})
}

func TestABatchIsPlayedInOrder(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		raise, end := report("R4", "7", ""), clearance("R4", "7", "")
		f.record(raise)
		f.record(raise, end, raise, end, raise)
		require.Equal(t, []string{"R4|7||2|resuelta", "R4|7||1|resuelta", "R4|7||1|abierta"}, f.listed(everything))
	})
}

func TestABatchSentAgainCountsOnce(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		for _, batch := range []incident.Batch{{Sender: "a", Number: 1}, {Sender: "a", Number: 1}, {Sender: "a", Number: 2}, {Sender: "a", Number: 1}, {Sender: "b", Number: 1}} {
			batch.Events = many("R4", 7, 1)
			require.NoError(t, f.Record(f.ctx, batch))
		}
		require.Equal(t, []string{"R4|7||3|abierta"}, f.listed(everything))
	})
}

func TestRivalWritersLoseNoCountAndTellOnce(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		var rivals sync.WaitGroup
		for range 8 {
			rivals.Go(func() { assert.NoError(t, f.Record(f.ctx, incident.Batch{Events: many("R4", 1, 2)})) })
		}
		rivals.Wait()
		require.Equal(t, []string{"R4|1||8|abierta", "R4|2||8|abierta"}, f.listed(everything))

		f.clock.Advance(gather)
		told := make([]string, 8)
		for i := range told {
			rivals.Go(func() { told[i] = strings.Join(f.toldAfter(0), "") })
		}
		rivals.Wait()
		require.Equal(t, "nueva R4:2/2", strings.Join(told, ""))
	})
}

func TestABurstIsOneDigest(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.record(many("R4", 1, 3)...)
		require.Empty(t, f.toldAfter(gather-time.Millisecond))
		f.record(report("E4", "9", ""))
		require.Equal(t, []string{"nueva E4:1/1 R4:3/3"}, f.toldAfter(time.Millisecond))
		require.Empty(t, f.toldAfter(24*time.Hour), "what does not recur is not repeated")
	})
}

func TestAnAudienceHearsOnlyItsCodes(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.record(report("R4", "1", ""), report("E4", "9", ""))
		require.Equal(t, []string{"nueva E4:1/1"}, f.toldAfter(gather, "E4", "E7"))
	})
}

func TestANoticeThatCouldNotBeQueuedStaysOwed(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.record(report("R4", "1", ""))
		f.clock.Advance(gather)
		full := errors.New("disk full")
		_, err := f.Announce(f.ctx, func(incidents.Due) error { return full })
		require.ErrorIs(t, err, full)
		require.Equal(t, []string{"nueva R4:1/1"}, f.toldAfter(0))
	})
}

func TestAFloodIsGatheredLongerAndHidesNothingElse(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.record(append(many("E1", 0, 150), report("E4", "9", ""))...)
		flood := func(from int) []string {
			f.clock.Advance(gather - time.Second)
			f.record(many("E1", from, 150)...)
			return f.toldAfter(time.Second)
		}
		require.Equal(t, []string{"nueva E4:1/1"}, flood(1000))
		require.Empty(t, flood(2000))
		f.record(report("E7", "9", ""))
		require.Equal(t, []string{"nueva E7:1/1 E1:99/600"}, flood(3000))
		require.Len(t, f.listed(incidents.Filter{Code: "E1"}), 600)
	})
}

func TestAFloodTooSlowToFillADigestIsGatheredToo(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		var told []string
		for step := range 11 {
			f.record(many("E1", 100*step, 30)...)
			told = append(told, f.toldAfter(gather/2)...)
		}
		told = append(told, f.toldAfter(gather/2)...)
		require.Equal(t, []string{"nueva E1:60/60", "nueva E1:100/180", "nueva E1:90/90"}, told)
	})
}

func TestAFloodOfCodesIsToldOnce(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		var events []incident.Event
		for i := range 600 {
			events = append(events, report(incident.Code(fmt.Sprint("P", i)), "privado", ""))
		}
		f.record(events...)
		digest := strings.Join(f.toldAfter(gather), "")
		require.Equal(t, []int{100, 500}, []int{strings.Count(digest, ":1/1"), strings.Count(digest, ":0/1")})
		require.Empty(t, f.toldAfter(gather))
	})
}

func TestARecurrenceIsRepeatedOnceAnInterval(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		var told []string
		for second := 0; second < 3700; second += 10 {
			if second%60 == 0 {
				f.record(report("E9", "reservaciones", ""))
			}
			for _, line := range f.toldAfter(10 * time.Second) {
				told = append(told, fmt.Sprint(f.clock.Now().Sub(start), " ", line))
			}
		}
		require.Equal(t, []string{"10s nueva E9:1/1", "30m20s recordatorio E9:1/1", "1h0m30s recordatorio E9:1/1"}, told)
	})
}

func TestAcknowledgingStopsRemindersButNotTheResolution(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		raise := report("E9", "reservaciones", "")
		f.record(raise)
		require.Len(t, f.toldAfter(gather), 1)
		f.record(raise)
		require.Equal(t, 1, f.changed(f.Acknowledge(f.ctx, incidents.Filter{})))
		f.record(raise)
		require.Empty(t, f.toldAfter(2*remind))
		require.Equal(t, []string{"E9|reservaciones||3|reconocida"}, f.listed(everything))
		f.record(clearance("E9", "", ""))
		require.Equal(t, []string{"resuelta E9:1/1"}, f.toldAfter(gather))
	})
}

func TestAConditionThatReturnsIsANewIncident(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		raise, end := report("E10", "catalogos", ""), clearance("E10", "catalogos", "")
		f.record(raise)
		require.Len(t, f.toldAfter(gather), 1)
		f.record(end)
		f.record(end)
		f.record(raise)
		require.Equal(t, []string{"resuelta E10:1/1", "nueva E10:1/1"}, f.toldAfter(gather))
		require.Equal(t, []string{"E10|catalogos||1|resuelta", "E10|catalogos||1|abierta"}, f.listed(everything))
	})
}

func TestResolvingByHandMailsNobody(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.record(many("E4", 1, 2)...)
		require.Equal(t, 1, f.changed(f.Resolve(f.ctx, incidents.Filter{IDs: []int64{1}})))
		require.Zero(t, f.changed(f.Resolve(f.ctx, incidents.Filter{IDs: []int64{1}, All: true})))
		require.Equal(t, []string{"nueva E4:1/1"}, f.toldAfter(gather))
	})
}

func TestASilencePutsNoticesOff(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		raise := report("E9", "reservaciones", "")
		f.record(raise)
		require.Len(t, f.toldAfter(gather), 1)
		require.Equal(t, 1, f.changed(f.Silence(f.ctx, incidents.Filter{}, 8*time.Hour)))
		f.record(raise)
		require.Empty(t, f.toldAfter(8*time.Hour-time.Second))
		require.Equal(t, []string{"E9|reservaciones||2|silenciada"}, f.listed(everything))
		require.Equal(t, []string{"recordatorio E9:1/1"}, f.toldAfter(time.Second+gather))
		require.Equal(t, []string{"E9|reservaciones||2|abierta"}, f.listed(everything))
	})
}

func TestAShortSilenceBringsNoReminderForward(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		raise := report("E9", "reservaciones", "")
		f.record(raise)
		require.Len(t, f.toldAfter(gather), 1)
		f.record(raise)
		f.changed(f.Silence(f.ctx, incidents.Filter{}, time.Minute))
		require.Empty(t, f.toldAfter(remind-time.Second))
		require.Equal(t, []string{"recordatorio E9:1/1"}, f.toldAfter(time.Second+gather))
	})
}

func TestWhatIsAnsweredUnderASilence(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.record(report("E9", "told", ""))
		require.Len(t, f.toldAfter(gather), 1)
		f.record(report("E8", "untold", ""), report("E4", "untold", ""))
		require.Equal(t, 3, f.changed(f.Silence(f.ctx, incidents.Filter{}, time.Hour)))
		f.record(clearance("E9", "", ""), clearance("E8", "", ""))
		require.Equal(t, 1, f.changed(f.Acknowledge(f.ctx, incidents.Filter{})))
		require.Equal(t, []string{"resuelta E9:1/1"}, f.toldAfter(gather))
		require.Empty(t, f.toldAfter(2*time.Hour))
	})
}

func TestARuleSilencesWhatIsYetToCome(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.changed(f.SilenceCode(f.ctx, "E10", "catalogos", time.Hour))
		f.record(report("E10", "catalogos", ""), report("E10", "gateway", ""))
		f.record(clearance("E10", "catalogos", ""))
		f.record(report("E10", "catalogos", ""))
		require.Equal(t, []string{"nueva E10:1/1"}, f.toldAfter(gather), "only the gateway's")
		rules, err := f.Rules(f.ctx)
		require.NoError(t, err)
		require.Equal(t, []incidents.Rule{{Code: "E10", Subject: "catalogos", Until: start.Add(time.Hour)}}, rules)

		require.Zero(t, f.changed(f.SilenceCode(f.ctx, "E10", "", 0)), "the code has no rule of its own")
		require.Equal(t, 1, f.changed(f.SilenceCode(f.ctx, "E10", "catalogos", 0)))
		require.Equal(t, []string{"nueva E10:1/1"}, f.toldAfter(gather), "the one that is still open, and not the one that ended in silence")
		rules, err = f.Rules(f.ctx)
		require.NoError(t, err)
		require.Empty(t, rules)
	})
}

func TestLiftingACodesRuleLeavesOtherSilences(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.record(report("E10", "catalogos", ""), report("E10", "gateway", ""), report("E10", "monitor", ""))
		f.changed(f.SilenceCode(f.ctx, "E10", "catalogos", 72*time.Hour))
		f.changed(f.Silence(f.ctx, incidents.Filter{Code: "E10", Subject: "gateway"}, 8*time.Hour))
		require.Equal(t, 1, f.changed(f.SilenceCode(f.ctx, "E10", "", time.Hour)))

		require.Equal(t, 1, f.changed(f.LiftRule(f.ctx, "E10", "")))
		require.Equal(t, []string{"nueva E10:1/1"}, f.toldAfter(gather), "only the monitor's")
		rules, err := f.Rules(f.ctx)
		require.NoError(t, err)
		require.Equal(t, []incidents.Rule{{Code: "E10", Subject: "catalogos", Until: start.Add(72 * time.Hour)}}, rules)
	})
}

func TestWhatAPersonPutAsideEndsWithNoNotice(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.record(report("R4", "1", ""), report("R4", "2", ""))
		require.Len(t, f.toldAfter(gather), 1)
		dismissal := clearance("R4", "1", "")
		dismissal.Clear.Silent = true
		f.record(dismissal, clearance("R4", "2", ""))
		require.Equal(t, []string{"resuelta R4:1/1"}, f.toldAfter(gather))
	})
}

func TestResolvedIncidentsAreKept90Days(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.record(append(many("R4", 1, 600), report("E4", "1", ""))...)
		f.record(clearance("R4", "", ""))
		f.clock.Advance(90 * 24 * time.Hour)
		require.NoError(t, f.Purge(f.ctx))
		require.Len(t, f.listed(everything), 601)
		f.clock.Advance(time.Second)
		require.NoError(t, f.Purge(f.ctx))
		require.Equal(t, []string{"E4|1||1|abierta"}, f.listed(everything))
	})
}

func TestASilenceByCodeShortensNone(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		const week = 7 * 24 * time.Hour
		f.record(report("R4", "1", ""), report("R4", "2", ""), report("R4", "3", ""))
		f.changed(f.Silence(f.ctx, incidents.Filter{IDs: []int64{1}}, week))
		f.changed(f.SilenceCode(f.ctx, "R4", "2", week))
		require.Equal(t, 1, f.changed(f.SilenceCode(f.ctx, "R4", "", 8*time.Hour)))
		require.Zero(t, f.changed(f.SilenceCode(f.ctx, "R4", "", time.Hour)))
		rules, err := f.Rules(f.ctx)
		require.NoError(t, err)
		require.Equal(t, []incidents.Rule{{Code: "R4", Until: start.Add(8 * time.Hour)}, {Code: "R4", Subject: "2", Until: start.Add(week)}}, rules)
		require.Empty(t, f.toldAfter(8*time.Hour-time.Second))
		require.Equal(t, []string{"nueva R4:1/1"}, f.toldAfter(time.Second+gather))
	})
}

func TestHistoryCountsEachIncidentInItsPeriod(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		day := 24 * time.Hour
		for i, after := range []time.Duration{-time.Millisecond, 0, day - time.Millisecond, day, 2 * day} {
			f.clock.Set(start.Add(after))
			f.record(many("R4", i, 1)...)
		}
		f.record(clearance("R4", "1", ""))
		periods, err := f.History(f.ctx, []time.Time{start, start.Add(day), start.Add(2 * day)})
		require.NoError(t, err)
		require.Equal(t, []incidents.Period{{Start: start, Opened: 2, Unresolved: 1}, {Start: start.Add(day), Opened: 1, Unresolved: 1}}, periods)
	})
}
