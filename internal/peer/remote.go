package peer

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/settings"
)

type remote struct {
	base      string
	secret    settings.Secret
	transport *http.Transport
}

func newRemote(base string, secret settings.Secret) *remote {
	return &remote{base: strings.TrimRight(base, "/"), secret: secret, transport: &http.Transport{
		DialContext:         (&net.Dialer{Timeout: 3 * time.Second}).DialContext,
		TLSHandshakeTimeout: 5 * time.Second,
		MaxIdleConnsPerHost: 64,
		IdleConnTimeout:     time.Minute, // below the server's, so that it is this side that closes
		DisableCompression:  true,
	}}
}

func (r *remote) call(ctx context.Context, request *Request) (Response, error) {
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { connected.Store(false) }, // net/http tries again only if that is safe
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})
	path := url.URL{Path: request.Path}
	call, err := http.NewRequestWithContext(ctx, request.Method, r.base+path.EscapedPath(), bytes.NewReader(request.Body))
	if err != nil {
		return Response{}, fmt.Errorf("%w: %w", ErrNotDelivered, err)
	}
	call.URL.RawQuery = request.Query
	call.Header.Set(httpx.RequestIDHeader, httpx.RequestID(ctx))
	sign(call.Header, request, r.secret)

	reply, err := r.transport.RoundTrip(call)
	if err != nil && !connected.Load() {
		return Response{}, fmt.Errorf("%w: %w", ErrNotDelivered, err)
	} else if err != nil {
		return Response{}, err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err != nil {
		return Response{}, err
	}
	response := Response{Status: reply.StatusCode, Motivo: reply.Header.Get(httpx.MotivoHeader), Body: body}
	// A proxy's error page, or some other server, must not reach the caller as the service's word.
	if reply.Header.Get(httpx.RequestIDHeader) == "" && turnedAway(response) == nil && !ownShape(body) {
		return Response{}, fmt.Errorf("status %d came from something that is not Espejo", reply.StatusCode)
	}
	return response, nil
}

// ownShape knows a reply by its first field, for when a proxy has dropped the request id.
func ownShape(body []byte) bool {
	var reply struct {
		Success *bool `json:"success"`
		OK      *bool `json:"ok"`
	}
	return json.Unmarshal(body, &reply) == nil && (reply.Success != nil || reply.OK != nil)
}
