package guard

import (
	"net/http"
	"strings"

	"github.com/espejo-replica/espejo/gateway/client/signature"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/incident"
)

// The causes of E12.
const (
	causeInvalid = "firma_invalida"
	causeStale   = "firma_caducada"
	causeAddress = "ip_no_permitida"
	causeOff     = "canal_apagado"
)

// proof is a signature with which the headers show nothing wrong.
type proof struct {
	claim signature.Claim
	mode  signature.Mode
	// needsBody is false if the signature does not cover the body, and so is already verified.
	needsBody bool
}

// flaw is why a signature is refused.
type flaw struct {
	cause   string
	refusal httpx.Refusal
}

// readProof judges the signature as far as the headers allow.
func (g *Guard) readProof(r *http.Request, mode signature.Mode) (proof, *flaw) {
	claim, err := g.scheme.Claim(r.Header)
	if err != nil {
		// The client reads the two names from this sentence.
		return proof{}, &flaw{causeInvalid, httpx.ErrSignature.Sayf(
			"Falta la firma o está mal formada: %s lleva 64 dígitos hexadecimales y %s, segundos Unix.",
			g.config.Header, g.config.TimestampHeader)}
	}
	if now, tolerance := g.now(), g.config.Tolerance.Duration(); !claim.Fresh(now, tolerance) {
		return proof{}, &flaw{causeStale, httpx.ErrSignature.
			Sayf("La firma caducó: su hora difiere más de %.0f s de la del servidor. Revise el reloj.", tolerance.Seconds()).
			With(details{SignedAt: claim.Time.Unix(), ServerTime: now.Unix(), Tolerance: tolerance.Seconds()})}
	}
	if g.config.Strict && !claim.Full {
		return proof{}, &flaw{causeInvalid, httpx.ErrSignature.Sayf("Solo se admite la firma completa, que empieza con v2=.")}
	}
	p := proof{claim, mode, claim.Full || mode == signature.Body || strings.Contains(g.config.PathTemplate, "{body")}
	if p.needsBody {
		return p, nil
	}
	return p, g.verify(p, r, nil)
}

func (g *Guard) verify(p proof, r *http.Request, body []byte) *flaw {
	signed := signature.Request{Method: r.Method, Path: r.URL.EscapedPath(), Query: r.URL.RawQuery, Body: body}
	for _, secret := range g.secrets {
		if g.scheme.Verify(p.claim, p.mode, []string{secret.text}, &signed) {
			secret.uses.Inc()
			return nil
		}
	}
	return &flaw{causeInvalid, httpx.ErrSignature}
}

// report raises E12: the PHP sender drops a change that gets a 401, a 403 or a 404.
func (g *Guard) report(r *http.Request, subject, cause, why string) {
	from := sourceOf(r, g.config.Proxies).String()
	g.incidents.Report(incident.Report{
		Code: incident.BadSignature, Subject: subject, Cause: cause, Message: "Se rechazó una solicitud de " + from + ". " + why,
		Context: map[string]string{"ip": from, "ruta": r.URL.Path, "solicitud": httpx.RequestID(r.Context())},
	})
}
