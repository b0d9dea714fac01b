package proxy

import (
	"fmt"

	"github.com/espejo-replica/espejo/gateway/internal/guard"
	"github.com/espejo-replica/espejo/gateway/internal/upload"
	"github.com/espejo-replica/espejo/internal/judge"
)

// Judge tells why the gateway would not pass an exchange on to its service.
func Judge(g *guard.Guard, e judge.Exchange) []judge.Finding {
	rule := routeOf(e.Route).rule
	findings := g.Judge(e.Request, e.Body, rule.Mode, e.At)
	if int64(len(e.Body)) > rule.Limit {
		findings = append(findings, judge.Finding{
			Kind: judge.Request, Detail: fmt.Sprintf("Espejo would refuse a body of over %d MiB", rule.Limit/upload.MiB),
			Remedy: []string{"no setting admits that: have the sender leave out the fields that Espejo ignores"},
		})
	}
	return findings
}
