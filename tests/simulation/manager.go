package simulation

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/espejo-replica/espejo/tests/rig"
	"github.com/espejo-replica/espejo/tests/simulation/internal/check"
)

// manager puts the nights that are selling under sales rules, with the club's own commands.
type manager struct {
	t        *testing.T
	command  rig.Command
	journal  *journal
	calendar *calendar
	limits   deck[check.SalesRule]
}

func newManager(t *testing.T, cluster *cluster, journal *journal, calendar *calendar) *manager {
	return &manager{t: t, command: rig.Command{Settings: cluster.settings}, journal: journal, calendar: calendar, limits: deck[check.SalesRule]{cards: []check.SalesRule{
		{Limit: check.Closed}, {Limit: check.MinNights, Number: 2}, {Limit: check.MaxNights, Number: 2}, {Limit: check.MaxGuests, Number: 2},
		{Limit: check.OpensDays, Number: 1}, {Limit: check.PerMember, Number: 2}, {Limit: check.Keep, Number: 2},
	}}}
}

// decree adds a rule, and at times removes it while its nights still sell.
func (m *manager) decree(ctx context.Context, dice *rand.Rand) {
	rule := m.limits.deal(dice)
	rule.Span, rule.RoomType = check.Span{Start: check.Never, End: check.Never}, dice.IntN(1+len(roomCounts))
	rule.From, rule.To = m.calendar.ahead(dice)
	var weekdays []string
	for _, day := range dice.Perm(7)[:2] {
		rule.Weekdays, weekdays = append(rule.Weekdays, time.Weekday(day)), append(weekdays, time.Weekday(day).String())
	}
	args := []string{"rules", "add", "--json", "--from", rule.From, "--to", rule.To, "--weekdays", strings.Join(weekdays, ","), "--" + string(rule.Limit)}
	if rule.Limit != check.Closed {
		args = append(args, strconv.Itoa(rule.Number))
	}
	if rule.RoomType != 0 {
		args = append(args, "--room-type", strconv.Itoa(rule.RoomType))
	}
	var added struct {
		ID int `json:"id"`
	}
	if json.Unmarshal([]byte(m.command.Run(m.t, args...).Stdout), &added) == nil { // it fails while the database is down
		if rule.Start = m.journal.now(); percent(dice, 30) && sleep(ctx, time.Second) {
			rule.End = m.journal.now()
			m.command.Run(m.t, "rules", "remove", fmt.Sprint(added.ID))
		}
	}
	m.journal.with(func(h *check.History) { h.Rules = append(h.Rules, rule) })
}
