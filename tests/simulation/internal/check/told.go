package check

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	mailSection = regexp.MustCompile(`^(\S+) · `)
	mailNames   = regexp.MustCompile(`^  Incidencia #(\d+),`)
	mailCounts  = regexp.MustCompile(`^\* Y (\d+) más\.`)
)

// mailed gives the incidents that the opening mails name, and by code how many more they count. A mail may come twice.
func mailed(mails []string) (named map[int64]bool, counted map[string]int) {
	named, counted = map[int64]bool{}, map[string]int{}
	for _, mail := range slices.Compact(slices.Sorted(slices.Values(mails))) {
		if !strings.Contains(mail, "\nNecesita atención") {
			continue
		}
		code := ""
		for line := range strings.Lines(mail) {
			if found := mailSection.FindStringSubmatch(line); found != nil {
				code = found[1]
			} else if found := mailNames.FindStringSubmatch(line); found != nil {
				id, _ := strconv.ParseInt(found[1], 10, 64) // digits
				named[id] = true
			} else if found := mailCounts.FindStringSubmatch(line); found != nil {
				more, _ := strconv.Atoi(found[1]) // digits
				counted[code] += more
			}
		}
	}
	return named, counted
}

// mails: each incident that is still open was mailed. Rules Unreported and Money say what must have become one.
func (c *checker) mails() {
	named, counted := mailed(c.Mails)
	for key, incidents := range c.portal.Incidents {
		for _, incident := range incidents {
			if !incident.Open || named[incident.ID] {
				continue
			}
			if counted[key.Code]--; counted[key.Code] < 0 {
				c.failf(Told, key.Subject, "%s (%s) is open as #%d, and no mail names or counts it", key.Code, incident.Cause, incident.ID)
			}
		}
	}
}

// notes: an incident that the desk reported is on record.
func (c *checker) notes() {
	for _, subject := range sortedKeys(c.calls) {
		if c.attempts(Note, subject).acknowledged() && c.portal.times(NoteCode, subject, "") == 0 {
			c.failf(Lost, subject, "the monitor took it, and has no such incident")
		}
	}
}

// NoteCode is the incident code of a Note.
const NoteCode = "SIMULACRO"

// Red is the class of Estado's verdict while the link does not work.
const Red = "mal"

// Spell is one lasting fault that began while Estado was not red. It goes on until Estado is, or for longer than Grace.
type Spell struct {
	Span
	Cause string
	Grace time.Duration
	// Colours has the class of Estado's verdict at each look, by time.
	Colours map[time.Duration]string
}

// honesty asks for red, since open incidents keep a simulation's Estado from ever being green.
func (c *checker) honesty() {
	for _, spell := range c.Spells {
		red := false
		for at, colour := range spell.Colours {
			red = red || colour == Red && at <= spell.Start+spell.Grace
		}
		if !red {
			c.failf(Honest, "Estado", "it was not red in %d looks through %s in which %s", len(spell.Colours), spell.Grace, spell.Cause)
		}
	}
}
