package doctor

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/espejo-replica/espejo/internal/wire"
)

const requestCheck = "request"

func (e *exam) checkRequest(ctx context.Context) {
	to := e.checkRoute()
	e.checkEncoding()
	body := e.checkSignature(ctx, to)
	if to.Path == "" {
		return
	}
	if to.Method == http.MethodGet {
		e.checkFields(e.payloadOf(to), e.request.parameters())
		return
	}
	if body == nil {
		isJSON := func(body []byte) bool { return jsontext.Value(body).IsValid() }
		body = e.request.bodies[max(0, slices.IndexFunc(e.request.bodies, isJSON))]
	}
	var payload map[string]any
	if err := json.Unmarshal(body, &payload); err != nil || payload == nil {
		e.fail(fieldsCheck, "the body is not one whole JSON object", "check that the recording is complete, and that the sender posts JSON and not a form")
		return
	}
	e.checkFields(e.payloadOf(to), payload)
}

func (e *exam) checkEncoding() {
	if coding := e.request.header.Get("Content-Encoding"); coding != "" && !strings.EqualFold(coding, "identity") {
		e.fail(requestCheck, "the body is sent with Content-Encoding "+coding+", which the gateway refuses", "have the sender send it uncompressed")
	}
}

// checkRoute finds the route that was meant, even under a prefix or with a slash at its end. An unknown one has no path.
func (e *exam) checkRoute() wire.Route {
	r := e.request
	for _, to := range wire.Routes {
		if !strings.HasSuffix(strings.ToLower(strings.TrimRight(r.path, "/")), strings.TrimPrefix(to.Path, "/reservaciones")) {
			continue
		}
		switch name := to.Method + " " + to.Path; {
		case r.method != to.Method || r.path != to.Path:
			e.fail(requestCheck, "the sender calls "+r.method+" "+r.path+", and the route is "+name, "have the sender call exactly that")
		case to.Switch != "" && !e.source.IsTrue(to.Switch):
			e.fail(requestCheck, name+" is switched off, and the sender would drop its changes on the 404", to.Switch+"=true")
		default:
			e.pass(requestCheck, name+" is served")
		}
		return to
	}
	e.fail(requestCheck, r.method+" "+r.path+" is not a replication route", "record a call to /reservaciones/replicacion/… or /reservaciones/catalogo/…")
	return wire.Route{SignsBody: r.method == http.MethodPost}
}

func (r *recording) parameters() map[string]any {
	values, _ := url.ParseQuery(r.query) // what cannot be read shows as missing
	parameters := map[string]any{}
	for name := range values {
		parameters[name] = values.Get(name)
	}
	return parameters
}
