package doctor

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/espejo-replica/espejo/gateway"
	"github.com/espejo-replica/espejo/gateway/client/signature"
	"github.com/espejo-replica/espejo/internal/wire"
)

const signatureCheck = "signature"

var (
	hexSignature = regexp.MustCompile(`(?i)^(v2=|\w+[=: ])?([0-9a-f]{64})$`)
	unixTime     = regexp.MustCompile(`^(\d{9,10}|\d{13})$`)
)

// proof is a pair of headers that may be the signature and its time, whatever their names.
type proof struct {
	header, timestampHeader string
	claim                   signature.Claim
	// unreadable says what of its form no setting lets the gateway read.
	unreadable string
}

// proofs takes headers by the look of their values.
func (r *recording) proofs() []proof {
	var proofs []proof
	names := slices.Sorted(maps.Keys(r.header))
	for _, name := range names {
		digits, unreadable := asHex(r.header.Get(name))
		for _, timestampName := range names {
			p, signedAt := proof{header: name, timestampHeader: timestampName, unreadable: unreadable}, r.header.Get(timestampName)
			if digits == "" || !unixTime.MatchString(signedAt) {
				continue
			}
			if len(signedAt) == 13 {
				p.unreadable = "its time is in milliseconds, not seconds"
			}
			scheme, err := signature.New(signature.Config{})
			if err == nil {
				p.claim, err = scheme.Claim(http.Header{signature.DefaultHeader: {digits}, signature.DefaultTimestampHeader: {signedAt}})
			}
			if err == nil {
				proofs = append(proofs, p)
			}
		}
	}
	return proofs
}

// asHex spells a signature as the gateway takes it, or is empty if value is none.
func asHex(value string) (digits, unreadable string) {
	if parts := hexSignature.FindStringSubmatch(value); parts != nil {
		if parts[1] == "" || strings.EqualFold(parts[1], "v2=") {
			return value, ""
		}
		return parts[2], fmt.Sprintf("it starts with %q", parts[1])
	}
	if raw, err := base64.StdEncoding.DecodeString(value); err == nil && len(raw) == sha256.Size {
		return hex.EncodeToString(raw), "it is in base64, not hex"
	}
	return "", ""
}

// match is how a recording was signed.
type match struct {
	proof
	text string
	body []byte
}

// findText tries texts in order, each with every proof and every reading of the body.
func (r *recording) findText(ctx context.Context, proofs []proof, texts, secrets []string) (match, bool) {
	requests := make([]signature.Request, len(r.bodies))
	for i, body := range r.bodies {
		requests[i] = signature.Request{Method: r.method, Path: r.path, Query: r.query, Body: body}
	}
	for _, text := range texts {
		template, err := signature.ParseTemplate(text)
		if err != nil || ctx.Err() != nil { // a configured text may be bad, as checkSettings has said
			continue
		}
		for _, p := range proofs {
			for i := range requests {
				if template.Matches(p.claim, secrets, &requests[i]) {
					return match{p, template.String(), requests[i].Body}, true
				}
			}
		}
	}
	return match{}, false
}

// checkSignature returns the body that was signed, or nil if the signature does not tell.
func (e *exam) checkSignature(ctx context.Context, to wire.Route) []byte {
	config := usable[gateway.Config](e.source)
	var secrets []string
	for _, secret := range config.Guard.Secrets {
		secrets = append(secrets, string(secret))
	}
	proofs := e.request.proofs()
	switch {
	case len(secrets) == 0:
		e.fail(signatureCheck, "it cannot be tried without a secret", "set REPLICACION_SECRETO to the sender's")
		return nil
	case len(proofs) == 0:
		e.fail(signatureCheck, "no two headers look like an HMAC-SHA256 (64 hex digits) and a Unix time; the request has "+
			cmp.Or(strings.Join(slices.Sorted(maps.Keys(e.request.header)), ", "), "none"), "check that every proxy passes the headers on, and that a recording has them all")
		return nil
	}
	_, configured := template(to, config)
	texts := slices.Concat([]string{configured, signature.FullText}, likelyTexts())
	found, ok := e.request.findText(ctx, proofs, texts, secrets)
	if !ok {
		e.fail(signatureCheck, fmt.Sprintf("none of %d likely texts gives the signature in %s", len(texts), proofs[0].header),
			"check that REPLICACION_SECRETO is the sender's, and that the path and the body were saved exactly as sent (not reformatted)")
		return nil
	}
	e.judgeMatch(found, to, config)
	if strings.Contains(found.text, "{body") {
		return found.body
	}
	return nil
}

func (e *exam) judgeMatch(found match, to wire.Route, config gateway.Config) {
	signed, full := "the sender signs "+found.text, found.text == signature.FullText
	switch {
	case found.unreadable != "":
		e.fail(signatureCheck, signed+", but the gateway cannot read its signature: "+found.unreadable, "no setting admits that: change the sender")
		return
	case found.claim.Full != full:
		e.fail(signatureCheck, signed+", and the prefix v2= goes with the full text and no other", "no setting admits that: change the sender")
		return
	case to.SignsBody && !strings.Contains(found.text, "{body"):
		e.fail(signatureCheck, signed+", which leaves the body open to change on a route that writes", "no setting admits that: have the sender sign the body")
		return
	}

	var changes []string
	need := func(differs bool, name, value string) {
		if differs {
			changes = append(changes, name+"="+value)
		}
	}
	setting, configured := template(to, config)
	need(!strings.EqualFold(found.header, config.Guard.Header), "REPLICACION_FIRMA_CABECERA", found.header)
	need(!strings.EqualFold(found.timestampHeader, config.Guard.TimestampHeader), "REPLICACION_FIRMA_CABECERA_TIEMPO", found.timestampHeader)
	need(!full && found.text != configured, setting, found.text)
	need(!full && config.Guard.Strict, "REPLICACION_FIRMA_ESTRICTA", "false")
	if len(changes) == 0 {
		e.pass(signatureCheck, signed+", which the present settings admit")
	} else {
		e.fail(signatureCheck, signed+", which the gateway refuses until it has these settings", changes...)
	}
	if !full && !to.SignsBody {
		e.warn(signatureCheck, "one text serves all routes in path mode, and a request shows only the parts that it has",
			"check a pendientes that has a query, a veredicto, and an entrante for the other mode")
	}
}

// template gives the setting that holds the route's signed text, and that text.
func template(to wire.Route, config gateway.Config) (setting, text string) {
	setting, text = "REPLICACION_FIRMA_PLANTILLA_PATH", cmp.Or(config.Guard.PathTemplate, signature.PathText)
	if to.SignsBody {
		setting, text = "REPLICACION_FIRMA_PLANTILLA_CUERPO", cmp.Or(config.Guard.BodyTemplate, signature.BodyText)
	}
	return setting, strings.ReplaceAll(text, "\n", `\n`)
}
