package console

import (
	"context"
	"net/url"
	"slices"
	"time"

	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/summary"
)

const trafficDays = 7

var weekdayNames = [...]string{"dom", "lun", "mar", "mié", "jue", "vie", "sáb"}

// traffic is the last week's reservations each way.
type traffic struct {
	summary.Memory
	// Days has today first.
	Days                []trafficRow
	Week                trafficRow
	Confirmed, Rejected figure
	Median, Longest     time.Duration
	Waiting             summary.Waiting
}

type trafficRow struct {
	Name                       string
	Received, Changed, Offered figure
}

// figure is a count, and the address of the list of what it counts.
type figure struct {
	Count int
	Link  string
}

// readTraffic gives the traffic, or else why there is none.
func (c *Console) readTraffic(ctx context.Context, now time.Time) (*traffic, string) {
	report := summary.Ending(now, trafficDays)
	if err := report.Ask(ctx, c.Peers[peer.Reservaciones]); err != nil || report.Reservations == nil {
		return nil, c.unanswered(ctx, peer.Reservaciones, err).Text
	}
	week, first, last := report.Reservations, report.From.Format(time.DateOnly), now.Format(time.DateOnly)
	shown := &traffic{
		Memory:    week.Memory,
		Confirmed: figureOf(week.Confirmed, "confirmada", first, last), Rejected: figureOf(week.Rejected, "rechazada", first, last),
		Median: time.Duration(week.MedianSeconds) * time.Second, Longest: time.Duration(week.LongestSeconds) * time.Second, Waiting: week.Waiting,
	}
	total := summary.Day{Date: first}
	for _, day := range slices.Backward(week.Days) {
		date, _ := time.Parse(time.DateOnly, day.Date) // as reservaciones wrote it
		shown.Days = append(shown.Days, trafficRowOf(weekdayNames[date.Weekday()]+date.Format(" 02/01"), day, day.Date))
		total.Received, total.Changed, total.Offered = total.Received+day.Received, total.Changed+day.Changed, total.Offered+day.Offered
	}
	shown.Week = trafficRowOf("7 días", total, last)
	return shown, ""
}

func trafficRowOf(name string, from summary.Day, last string) trafficRow {
	return trafficRow{
		name, figureOf(from.Received, "recibida", from.Date, last), figureOf(from.Changed, "cambiada", from.Date, last), figureOf(from.Offered, "ofrecida", from.Date, last),
	}
}

func figureOf(n int, event, first, last string) figure {
	return figure{n, "/reservaciones?" + url.Values{"suceso": {event}, "dia": {first}, "hasta": {last}}.Encode()}
}
