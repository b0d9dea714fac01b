package guard

import (
	"net/http"
	"time"

	"github.com/espejo-replica/espejo/gateway/client/signature"
	"github.com/espejo-replica/espejo/internal/judge"
)

// Judge tells why a request that arrived at some time would not be admitted for its address or its signature.
// A finding about the signature has no remedy: finding the text that was signed is doctor's work.
func (g *Guard) Judge(r *http.Request, body []byte, mode signature.Mode, at time.Time) (findings []judge.Finding) {
	if from := sourceOf(r, g.config.Proxies); !g.config.Allowed.contain(from.address) {
		remedy := "add " + from.String() + " to REPLICACION_IPS"
		if r.Header.Get("X-Forwarded-For") != "" && from.text == r.RemoteAddr {
			remedy = "GATEWAY_PROXIES=" + from.String()
		}
		findings = append(findings, judge.Finding{
			Kind: judge.Signature, Detail: "Espejo would refuse the address " + from.String(), Remedy: []string{remedy},
		})
	}
	then := *g
	then.now = func() time.Time { return at }
	p, flaw := then.readProof(r, mode)
	if flaw == nil && p.needsBody {
		flaw = then.verify(p, r, body)
	}
	switch {
	case flaw == nil:
		return findings
	case flaw.cause == causeStale:
		return append(findings, judge.Finding{
			Kind: judge.Signature, Detail: "Espejo would refuse the signature's time",
			Remedy: []string{"set the front desk's clock, have it sign each try anew in seconds, or raise REPLICACION_FIRMA_TOLERANCIA"},
		})
	}
	return append(findings, judge.Finding{Kind: judge.Signature, Detail: "Espejo would refuse the signature"})
}
