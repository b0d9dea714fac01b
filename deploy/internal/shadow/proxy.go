package shadow

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/deploy/internal/doctor"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/judge"
	"github.com/espejo-replica/espejo/internal/wire"
)

// keptBytes bounds the bodies that are copied for the judge. Past it, exchanges pass and go unjudged.
const keptBytes = 96 << 20

// proxy passes every request on, and copies those of the judged routes.
type proxy struct {
	forward *httputil.ReverseProxy
	bench   *bench
	kept    atomic.Int64
}

type copiesKey struct{}

func newProxy(upstream *url.URL, bench *bench, log *zap.Logger) *proxy {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.Proxy, transport.DisableCompression, transport.MaxIdleConnsPerHost = nil, true, 64
	return &proxy{bench: bench, forward: &httputil.ReverseProxy{
		Transport: transport, ErrorLog: zap.NewStdLog(log),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host, r.Out.URL.RawQuery = upstream.Scheme, upstream.Host, r.In.URL.RawQuery
			for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
				if values, sent := r.In.Header[name]; sent { // Rewrite has dropped them
					r.Out.Header[name] = values
				}
			}
		},
		ModifyResponse: func(reply *http.Response) error {
			if c, watched := reply.Request.Context().Value(copiesKey{}).(*copies); watched {
				c.status, c.gzipped = reply.StatusCode, reply.Header.Get("Content-Encoding") == "gzip"
				reply.Body = c.reply.of(reply.Body)
			}
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, r *http.Request, err error) {
			if r.Context().Err() == nil {
				log.Warn("the PHP portal did not answer", zap.Error(err))
			}
			answer(w, http.StatusBadGateway, "El portal no responde. Reintente más tarde.")
		},
	}}
}

func answer(w http.ResponseWriter, status int, message string) {
	reply := httpx.OK("", message, struct{}{})
	reply.Success, reply.Code = status == http.StatusOK, status
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, reply) // fails only if the caller has left
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/healthz" || r.URL.Path == "/readyz" {
		answer(w, http.StatusOK, "En marcha.")
		return
	}
	route, misrouted := doctor.Routing(p.bench.source, r)
	if !slices.Contains(judged, route) {
		p.forward.ServeHTTP(w, r)
		return
	}
	c := &copies{route: route, misrouted: misrouted, request: r.Clone(context.Background()), at: time.Now()}
	c.body.kept, c.reply.kept = &p.kept, &p.kept
	defer p.bench.offer(c) // also when a reply that is cut short ends the handler with a panic
	r = r.WithContext(context.WithValue(r.Context(), copiesKey{}, c))
	if c.body.whole = r.ContentLength == 0; !c.body.whole {
		r.Body = c.body.of(r.Body)
	}
	p.forward.ServeHTTP(w, r)
}

// copies is an exchange as it passed.
type copies struct {
	route       wire.Route
	misrouted   []judge.Finding
	request     *http.Request
	at          time.Time
	status      int
	gzipped     bool
	body, reply bodyCopy
}

// exchange ends the copying. It tells whether both bodies are whole.
func (c *copies) exchange() (judge.Exchange, bool) {
	body, bodyWhole := c.body.take()
	reply, replyWhole := c.reply.take()
	if c.gzipped {
		reader, err := gzip.NewReader(bytes.NewReader(reply))
		if err == nil {
			reply, err = io.ReadAll(io.LimitReader(reader, keptBytes))
		}
		replyWhole = replyWhole && err == nil
	}
	return judge.Exchange{Route: c.route, Request: c.request, At: c.at, Status: c.status, Body: body, Reply: reply}, bodyWhole && replyWhole
}

// bodyCopy keeps what is read from a body, while there is room. The transport may still be reading
// a request when its reply has ended, hence the lock.
type bodyCopy struct {
	io.ReadCloser
	kept *atomic.Int64

	mutex        sync.Mutex
	text         []byte
	whole, ended bool
}

func (b *bodyCopy) of(body io.ReadCloser) io.ReadCloser {
	b.ReadCloser = body
	return b
}

func (b *bodyCopy) Read(into []byte) (int, error) {
	n, err := b.ReadCloser.Read(into)
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if !b.ended {
		b.text = append(b.text, into[:n]...)
		b.ended = b.kept.Add(int64(n)) > keptBytes
		b.whole = errors.Is(err, io.EOF) && !b.ended
	}
	return n, err
}

// take gives the copy up, and its room back.
func (b *bodyCopy) take() (text []byte, whole bool) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	text, b.text, b.ended = b.text, nil, true
	b.kept.Add(-int64(len(text)))
	return text, b.whole
}
