package check

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

const storyLines = 60

type event struct {
	start, end time.Duration
	text       string
}

// Story lists in order of time what happened to a subject and the faults around it: the last lines, if many.
func (h *History) Story(subject string) (lines []string) {
	events := h.eventsOf(subject)
	own := len(events)
	for _, fault := range h.Faults {
		near := func(e event) bool { return fault.Start <= e.end+time.Second && e.start <= fault.End+time.Second }
		if fault.Target == subject || slices.ContainsFunc(events[:own], near) {
			events = append(events, event{fault.Start, fault.End, "FAULT " + fault.Kind + ": " + fault.Target})
		}
	}
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(a.start, b.start) })
	for _, e := range events[max(0, len(events)-storyLines):] {
		lines = append(lines, fmt.Sprintf("%8.3f to %8.3f  %s", e.start.Seconds(), e.end.Seconds(), e.text))
	}
	return lines
}

func (h *History) eventsOf(subject string) (events []event) {
	for _, call := range h.Calls {
		if call.Subject == subject && (call.Kind != Status || call.Hash != call.LiveHash) {
			events = append(events, event{call.Start, call.End, call.String()})
		}
	}
	for _, out := range h.HandOuts {
		if out.Subject == subject {
			events = append(events, event{out.Start, out.End, fmt.Sprintf("poll via copy %d: mark %d, attempt %d", out.Copy+1, out.Mark, out.Attempt)})
		}
	}
	for _, record := range h.Desk {
		if record.Subject != subject {
			continue
		}
		if record.Outcome != "" {
			events = append(events, event{record.DecidedAt, record.DecidedAt, "the desk decides " + record.Outcome})
		}
		for number, version := range record.Versions {
			if number > 0 {
				events = append(events, event{version.At, version.At, fmt.Sprintf("the desk makes version %d of %d", number, record.PrivateID)})
			}
		}
	}
	return events
}
