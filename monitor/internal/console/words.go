package console

import (
	"crypto/rand"
	"fmt"
	"html/template"
	"time"

	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/monitor/internal/notice"
)

// words are the functions that the pages call.
var words = template.FuncMap{
	"date": notice.Date, "span": span, "count": count, "cut": incident.Cut, "explain": notice.Explain, "token": rand.Text,
	"returning": func(address, back string) string { return withParameter(address, "volver", back) },
	"ago":       func(now, then time.Time) string { return "hace " + span(now.Sub(then)) },
}

// span gives a length of time in its largest unit that still says enough.
func span(d time.Duration) string {
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%d s", max(0, int(d.Seconds())))
	case d < 2*time.Hour:
		return fmt.Sprintf("%d min", int(d.Minutes()))
	case d < 48*time.Hour:
		return fmt.Sprintf("%d h", int(d.Hours()))
	}
	return fmt.Sprintf("%d días", int(d.Hours())/24)
}

// count writes a number with the form of its noun.
func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
