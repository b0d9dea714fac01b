package console

import (
	"crypto/rand"
	"html/template"
	"strings"
	"time"

	"github.com/espejo-replica/espejo/internal/staff"
	"github.com/espejo-replica/espejo/internal/summary"
	"github.com/espejo-replica/espejo/monitor/internal/notice"
)

// words are the functions that the pages call.
var words = template.FuncMap{
	"date": notice.Date, "span": summary.Span, "count": staff.Count, "cut": cut, "explain": notice.Explain, "token": rand.Text,
	"setting": withParameter, "returning": func(address, back string) string { return withParameter(address, "volver", back) },
	"ago": func(now, then time.Time) string { return "hace " + summary.Span(now.Sub(then)) },
}

// cut gives at most limit characters, with an ellipsis if some are left out.
func cut(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
