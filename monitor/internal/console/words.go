package console

import (
	"crypto/rand"
	"fmt"
	"html/template"
	"time"

	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/summary"
	"github.com/espejo-replica/espejo/monitor/internal/notice"
)

// words are the functions that the pages call.
var words = template.FuncMap{
	"date": notice.Date, "span": summary.Span, "count": count, "cut": incident.Cut, "explain": notice.Explain, "token": rand.Text,
	"setting": withParameter, "returning": func(address, back string) string { return withParameter(address, "volver", back) },
	"ago": func(now, then time.Time) string { return "hace " + summary.Span(now.Sub(then)) },
}

// count writes a number with the form of its noun.
func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
