// Package client is the front desk's end of the link to Espejo: it signs requests, reads replies,
// and says what to do with each. Its subpackages reservaciones and catalogos hold the typed calls and
// the loops of the two channels, which share one Client and so one circuit breaker.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/sony/gobreaker/v2"

	"github.com/espejo-replica/espejo/gateway/client/signature"
)

const maxReplyBytes = 128 << 20

// Config describes the link. Only URL and Secret are required.
type Config struct {
	// URL is the gateway's, such as https://portal.example. A path in it is taken to be a prefix
	// that a proxy removes, and is not signed.
	URL    string
	Secret string

	// Signature holds the gateway's header names and older texts, where they are not those of docs/gateway.md.
	Signature signature.Config
	// Legacy signs each route with its own older text, as the PHP sender does, and not the full one.
	Legacy bool

	Transport  http.RoundTripper // default: http.DefaultTransport's settings, with a pool of its own
	Timeout    time.Duration     // for one attempt, beyond a long poll's wait; default 30 s
	MinBackoff time.Duration     // the first pause after a failure; default 500 ms
	MaxBackoff time.Duration     // the longest pause, and how long the breaker stays open; default 30 s
	Attempts   int               // how often Retry tries; default 5

	// Alert is told of what needs a person: a parked mark, a wrong set-up, the breaker opening.
	// It is called from several goroutines. The default logs through log/slog.
	Alert func(error)
}

// Client calls one gateway. It is safe for concurrent use.
type Client struct {
	cfg     Config
	scheme  *signature.Scheme
	http    *http.Client
	breaker *gobreaker.CircuitBreaker[struct{}]
}

// New checks cfg. It opens no connection.
func New(cfg Config) (*Client, error) {
	base, err := url.Parse(cfg.URL)
	if err != nil || base.Host == "" || (base.Scheme != "http" && base.Scheme != "https") || strings.ContainsAny(cfg.URL, "?#") {
		return nil, errors.New("the gateway's URL must look like https://host or http://host:port")
	}
	if cfg.Secret == "" {
		return nil, errors.New("the secret is empty")
	}
	scheme, err := signature.New(cfg.Signature)
	if err != nil {
		return nil, err
	}
	cfg = cfg.withDefaults()
	return &Client{cfg: cfg, scheme: scheme, breaker: newBreaker(cfg.MaxBackoff), http: &http.Client{
		Transport: cfg.Transport,
		// Following a redirect would turn a POST into a GET, whose 200 would close the mark.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

func (cfg Config) withDefaults() Config {
	cfg.URL = strings.TrimRight(cfg.URL, "/")
	cfg.Timeout = cmp.Or(cfg.Timeout, 30*time.Second)
	cfg.MinBackoff = cmp.Or(cfg.MinBackoff, 500*time.Millisecond)
	cfg.MaxBackoff = max(cmp.Or(cfg.MaxBackoff, 30*time.Second), cfg.MinBackoff)
	cfg.Attempts = cmp.Or(cfg.Attempts, 5)
	if cfg.Alert == nil {
		cfg.Alert = func(err error) { slog.Error("espejo link", "error", err) }
	}
	if standard, ok := http.DefaultTransport.(*http.Transport); ok && cfg.Transport == nil {
		pooled := standard.Clone()
		pooled.MaxIdleConnsPerHost = 16 // the standard two would make a pusher dial for most marks
		cfg.Transport = pooled
	}
	return cfg
}

// Close drops idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Alert passes err to Config.Alert.
func (c *Client) Alert(err error) { c.cfg.Alert(err) }

// Request is one call to the gateway.
type Request struct {
	Method string
	Path   string // with its query
	Body   []byte // JSON, or nil

	// Wait is how long the server may hold the request, and is added to the time-out.
	Wait time.Duration
	// Isolated keeps a failure from feeding the breaker, where it says nothing new about the link:
	// the repeat of a message that has failed before, or a call to a service that may be down alone.
	Isolated bool
}

// Do makes one attempt, signed now, and returns the reply whatever its status.
// Its errors are [ErrUnreachable], [ErrBreakerOpen] and a request that HTTP cannot carry.
func (c *Client) Do(ctx context.Context, r Request) (*Reply, error) {
	if c.breaker.State() == gobreaker.StateOpen {
		return nil, ErrBreakerOpen
	}
	reply, err := c.exchange(ctx, r)
	if ctx.Err() == nil {
		c.feedBreaker(r, reply, err)
	}
	return reply, err
}

func (c *Client) exchange(ctx context.Context, r Request) (*Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, c.cfg.Timeout+r.Wait)
	defer cancel()
	req, err := c.signed(ctx, r)
	if err != nil {
		return nil, err
	}
	res, err := c.http.Do(req)
	if err != nil {
		// The wrapper would repeat the URL, with its 200 ids.
		return nil, fmt.Errorf("%w from %s: %w", ErrUnreachable, req.URL.Host, cmp.Or(errors.Unwrap(err), err))
	}
	defer func() { _ = res.Body.Close() }()
	body, err := io.ReadAll(http.MaxBytesReader(nil, res.Body, maxReplyBytes))
	if err != nil {
		return nil, fmt.Errorf("%w from %s: %w", ErrUnreachable, req.URL.Host, err)
	}
	reply := newReply(res, body)
	reply.cause = headerFault(reply, c.cfg.Signature)
	return reply, nil
}

func (c *Client) signed(ctx context.Context, r Request) (*http.Request, error) {
	target, err := url.ParseRequestURI(r.Path)
	if err != nil || !strings.HasPrefix(r.Path, "/") || strings.ContainsAny(r.Path, " #") {
		return nil, fmt.Errorf("path %q must start with / and be percent-encoded", r.Path)
	}
	req, err := http.NewRequestWithContext(ctx, r.Method, c.cfg.URL+target.RequestURI(), bytes.NewReader(r.Body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Accept", "application/json")
	if len(r.Body) > 0 {
		req.Header.Set("Content-Type", "application/json")
	}
	signed := &signature.Request{Method: req.Method, Path: target.EscapedPath(), Query: target.RawQuery, Body: r.Body}
	c.scheme.Sign(req.Header, c.mode(signed), c.cfg.Secret, time.Now(), signed)
	return req, nil
}

func (c *Client) mode(r *signature.Request) signature.Mode {
	switch {
	case !c.cfg.Legacy:
		return signature.Full
	case r.Method == http.MethodGet || r.Path == "/reservaciones/replicacion/veredicto":
		return signature.Path
	default:
		return signature.Body
	}
}

// Call is [Client.Do] for a route that answers in the usual envelope. It decodes the reply's data
// into data, unless that is nil. Any reply but "done" is a [*ReplyError]; see [ActionFor].
func (c *Client) Call(ctx context.Context, r Request, data any) (*Reply, error) {
	reply, err := c.Do(ctx, r)
	if err != nil {
		return nil, err
	}
	if !reply.done() || (data != nil && json.Unmarshal(reply.data, data) != nil) {
		return nil, &ReplyError{Reply: *reply}
	}
	return reply, nil
}

// Incident is something that the front desk wants the portal's operators to know.
type Incident struct {
	Code    string          `json:"codigo"` // R1 to R18, or the sender's own
	Cause   string          `json:"causa"`
	Subject string          `json:"sujeto"`
	Message string          `json:"mensaje"`
	Context json.RawMessage `json:"contexto,omitempty"` // a JSON object
}

// Report makes one attempt to hand an incident to Espejo's monitor.
func (c *Client) Report(ctx context.Context, incident Incident) error {
	body, err := json.Marshal(incident)
	if err != nil {
		return fmt.Errorf("encode incident: %w", err)
	}
	_, err = c.Call(ctx, Request{Method: http.MethodPost, Path: "/reservaciones/monitor/incidencias", Body: body, Isolated: true}, nil)
	return err
}
