// Package peer is how one service calls another, the same within a process as over the network.
package peer

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/espejo-replica/espejo/internal/httpx"
)

// The services' names.
const (
	Gateway       = "gateway"
	Reservaciones = "reservaciones"
	Catalogos     = "catalogos"
	Monitor       = "monitor"
)

// ErrNotDelivered means that the service certainly did nothing: it could not be reached, refused the
// signature, or lacks the route. After any other error the request's fate is unknown.
var ErrNotDelivered = errors.New("not delivered")

// ErrNoRoute is the ErrNotDelivered of a service that lacks the route, as an older one does.
var ErrNoRoute = fmt.Errorf("%w: it does not serve this route", ErrNotDelivered)

// Request is a call to a service. Nothing else of the original request travels.
type Request struct {
	Method string
	Path   string
	Query  string // raw, as it came
	Body   []byte
	// Integration is the id of the member API's caller, as the gateway established it.
	Integration    string
	IdempotencyKey string
	Caller         Caller
}

// Caller is what the gateway knows of an API key.
type Caller struct {
	// Name is the integration's.
	Name   string `json:"nombre,omitzero"`
	Public bool   `json:"publica,omitzero"`
	// AllMembers is the scope socios.
	AllMembers bool `json:"socios,omitzero"`
}

// Response is a service's JSON answer.
type Response struct {
	Status int
	// Motivo is the reply's stable word, or the member API's code.
	Motivo string
	Body   []byte
}

// Peer is another service.
type Peer struct {
	name      string
	transport func(context.Context, *Request) (Response, error)
}

// Known tells whether the service is in this process or has a URL.
func (p *Peer) Known() bool { return p.transport != nil }

// Do makes one call. Only ctx limits how long it takes.
func (p *Peer) Do(ctx context.Context, request Request) (Response, error) {
	if !p.Known() {
		return Response{}, fmt.Errorf("call %s: %w: %s_URL is not set", p.name, ErrNotDelivered, strings.ToUpper(p.name))
	}
	response, err := p.transport(ctx, &request)
	if err == nil {
		err = turnedAway(response)
	}
	if err != nil {
		return Response{}, fmt.Errorf("call %s: %w", p.name, err)
	}
	return response, nil
}

func turnedAway(response Response) error {
	switch {
	case response.Status == http.StatusUnauthorized:
		return fmt.Errorf("%w: it refused the signature; compare GATEWAY_SECRETO_INTERNO and the clocks", ErrNotDelivered)
	case response.Status == http.StatusMethodNotAllowed,
		response.Status == http.StatusNotFound && (response.Motivo == "" || response.Motivo == httpx.ErrNotFound.Motivo):
		return ErrNoRoute
	}
	return nil
}

type requestKey struct{}

// From returns the call that a handler behind Admit is serving, with its whole body.
func From(ctx context.Context) *Request { return ctx.Value(requestKey{}).(*Request) }

// local calls a service of this process, with no copy of either body and no signature.
func local(service http.Handler) func(context.Context, *Request) (Response, error) {
	return func(ctx context.Context, request *Request) (Response, error) {
		call := &http.Request{
			Method: request.Method, URL: &url.URL{Path: request.Path, RawQuery: request.Query},
			Header: http.Header{}, Body: http.NoBody,
		}
		reply := &recorder{header: http.Header{}}
		service.ServeHTTP(reply, call.WithContext(context.WithValue(ctx, requestKey{}, request)))
		return Response{Status: reply.status, Motivo: reply.header.Get(httpx.MotivoHeader), Body: reply.body}, nil
	}
}

type recorder struct {
	header http.Header
	status int
	body   []byte
}

func (r *recorder) Header() http.Header    { return r.header }
func (r *recorder) WriteHeader(status int) { r.status = status }

// Write keeps the first slice and copies nothing: nearly every reply comes whole from httpx.WriteRaw.
func (r *recorder) Write(body []byte) (int, error) {
	if r.body == nil {
		r.body = slices.Clip(body)
	} else {
		r.body = append(r.body, body...)
	}
	return len(body), nil
}
