package check

import (
	"slices"
	"time"
)

// undone reports whether a restore of the portal may have taken back what happened in some span.
func (h *History) undone(span Span) bool {
	return slices.ContainsFunc(h.Restores, func(r Span) bool { return span.End >= r.Start && span.Start <= r.End })
}

// asRestored is the history without what the portal said between a backup and its restore: those calls count as unanswered.
func (h *History) asRestored() *History {
	kept := *h
	kept.Calls = slices.Clone(h.Calls)
	for i, call := range kept.Calls {
		if h.undone(Span{call.Start, call.End}) {
			kept.Calls[i].Status, kept.Calls[i].Code, kept.Calls[i].NotSaved = 0, "", false
		}
	}
	kept.HandOuts = slices.DeleteFunc(slices.Clone(h.HandOuts), func(out HandOut) bool { return h.undone(Span{out.Start, out.End}) })
	kept.Vacancies = slices.DeleteFunc(slices.Clone(h.Vacancies), func(v Vacancy) bool { return h.undone(v.Span) })
	kept.Statements = slices.DeleteFunc(slices.Clone(h.Statements), func(s Statement) bool { return h.undone(s.Span) })
	kept.Rules = slices.Clone(h.Rules)
	for i, rule := range kept.Rules {
		if h.undone(Span{rule.Start, rule.Start + time.Second}) {
			kept.Rules[i].Start = Never
		}
	}
	return &kept
}

func (c *checker) touchedByRestore(subject string) bool {
	return slices.ContainsFunc(c.calls[subject], func(call *Call) bool { return c.undone(Span{call.Start, call.End}) })
}

// restores: a person hears that the portal went back in time if it lost bookings that the desk has, and never after any other fault.
func (c *checker) restores(handOuts []HandOut) {
	_, told := c.portal.Incidents[IncidentKey{"E14", "reservaciones"}]
	if told && len(c.Restores) == 0 {
		c.failf(Lost, "reservaciones", "E14 says that the database went back in time")
	}
	for _, out := range handOuts {
		if _, _, stored := c.sold(out.Subject); !stored && !told {
			c.failf(Told, out.Subject, "the portal handed it out and has lost it, and there is no E14")
		}
	}
}
