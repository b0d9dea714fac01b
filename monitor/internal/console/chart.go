package console

import (
	"fmt"
	"slices"
	"time"

	"github.com/espejo-replica/espejo/internal/staff"
	"github.com/espejo-replica/espejo/monitor/internal/incidents"
)

// period is a stretch of time that the chart can show, in bars of an hour or of a day.
type period struct {
	Key, Name string
	bars      int
	daily     bool
	// labelEvery leaves room for the labels on a phone.
	labelEvery int
}

var periods = []period{{"24h", "24 horas", 24, false, 4}, {"7d", "7 días", 7, true, 1}, {"30d", "30 días", 30, true, 6}}

func periodOf(key string) period {
	return periods[max(0, slices.IndexFunc(periods, func(p period) bool { return p.Key == key }))]
}

// edges bound the bars. The last bar holds now.
func (p period) edges(now time.Time) []time.Time {
	year, month, day := now.Date()
	hour := now.Truncate(time.Minute).Add(-time.Duration(now.Minute()) * time.Minute)
	edges := make([]time.Time, p.bars+1)
	for i := range edges {
		if step := i - p.bars + 1; p.daily {
			edges[i] = time.Date(year, month, day+step, 0, 0, 0, 0, now.Location())
		} else {
			edges[i] = hour.Add(time.Duration(step) * time.Hour)
		}
	}
	return edges
}

// chart is drawn in percentages of its box, so that it fits any width and its text keeps its size.
type chart struct {
	Shown   period
	Periods []period
	Total   int
	Bars    []bar
}

type bar struct {
	incidents.Period
	X, Width, Middle string
	// Whole is every incident that was opened, and Pending the part that is unresolved.
	Whole, Pending column
	// Label is empty where there is no room for it.
	Label, Title string
	Tallest      bool
}

type column struct{ Y, Height string }

// The plot's top and baseline, and the least height that can be seen: one incident beside a flood.
const (
	plotTop   = 12.0
	baseline  = 86.0
	minHeight = 2.0
)

func newChart(shown period, history []incidents.Period) chart {
	drawn, peak := chart{Shown: shown, Periods: periods}, 0
	for i, each := range history {
		if drawn.Total += each.Opened; each.Opened > history[peak].Opened {
			peak = i
		}
	}
	scale := func(n int) column {
		height := 0.0
		if n > 0 {
			height = max(minHeight, (baseline-plotTop)*float64(n)/float64(history[peak].Opened))
		}
		return column{percent(baseline - height), percent(height)}
	}
	layout, slot := "15:04", 100/float64(len(history))
	if shown.daily {
		layout = "02/01"
	}
	for i, each := range history {
		left, when := float64(i)*slot, each.Start.Format(layout)
		b := bar{
			Period: each, X: percent(left + slot*0.12), Width: percent(slot * 0.76), Middle: percent(left + slot/2),
			Whole: scale(each.Opened), Pending: scale(each.Unresolved), Tallest: i == peak,
			Title: fmt.Sprintf("%s: %s, %d sin resolver", when, staff.Count(each.Opened, "incidencia", "incidencias"), each.Unresolved),
		}
		if i%shown.labelEvery == shown.labelEvery/2 {
			b.Label = when
		}
		drawn.Bars = append(drawn.Bars, b)
	}
	return drawn
}

func percent(value float64) string { return fmt.Sprintf("%.2f%%", value) }
