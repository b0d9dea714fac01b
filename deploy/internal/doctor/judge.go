package doctor

import (
	"context"
	"net/http"
	"slices"

	"github.com/espejo-replica/espejo/internal/judge"
	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/internal/wire"
)

// Routing finds the route that a live request means, and says why the gateway would not serve it as it was sent.
// The route has no Path if it is none of replication's.
func Routing(source settings.Source, r *http.Request) (wire.Route, []judge.Finding) {
	e := examOf(source, r, nil)
	route := e.checkRoute()
	e.checkEncoding()
	var findings []judge.Finding
	for _, each := range e.failures() {
		findings = append(findings, judge.Finding{Kind: judge.Request, Detail: each.Message, Remedy: each.Remedy})
	}
	return route, findings
}

// Admitting gives what `doctor --request` would say of a signature that the gateway refuses, and the settings that admit it.
func Admitting(ctx context.Context, source settings.Source, exchange judge.Exchange) (said string, remedy []string) {
	e := examOf(source, exchange.Request, exchange.Body)
	e.checkSignature(ctx, exchange.Route)
	for _, each := range e.failures() {
		said, remedy = each.Message, each.Remedy
	}
	return said, remedy
}

func examOf(source settings.Source, r *http.Request, body []byte) *exam {
	return &exam{source: source, request: &recording{r.Method, r.URL.EscapedPath(), r.URL.RawQuery, r.Header, [][]byte{body}}}
}

func (r *report) failures() []finding {
	return slices.DeleteFunc(r.findings, func(each finding) bool { return each.Level != failed })
}
