package client

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// One absurd Retry-After must not stop the link for days.
const maxRetryAfter = time.Hour

var (
	// ErrUnreachable wraps a time-out, a cancellation or a broken connection. The request may have been applied.
	ErrUnreachable = errors.New("no reply")
	// ErrBreakerOpen means that nothing was sent, after five failures in a row.
	ErrBreakerOpen = errors.New("the circuit breaker is open")
)

// Reply is what the gateway, or something in front of it, answered.
type Reply struct {
	Status     int
	Motivo     string              // the stable word; empty on plain success
	Message    string              // Spanish prose
	Context    json.RawMessage     // a refusal's offending value and what is admitted
	Errors     map[string][]string // for motivo contrato: each bad field, by its dotted path
	RetryAfter time.Duration
	Body       []byte // as it came

	success bool
	data    json.RawMessage
	cause   error // what the client can tell of a refusal
}

func newReply(res *http.Response, body []byte) *Reply {
	var envelope struct {
		Success bool                `json:"success"`
		Motivo  string              `json:"motivo"`
		Message string              `json:"message"`
		Data    json.RawMessage     `json:"data"`
		Context json.RawMessage     `json:"contexto"`
		Errors  map[string][]string `json:"errors"`
	}
	_ = json.Unmarshal(body, &envelope) // a proxy's HTML page is a reply too, judged by its status
	return &Reply{
		Status: res.StatusCode, Motivo: envelope.Motivo, Message: envelope.Message,
		Context: envelope.Context, Errors: envelope.Errors, RetryAfter: retryAfter(res.Header.Get("Retry-After")),
		Body: body, success: envelope.Success, data: envelope.Data,
	}
}

func retryAfter(value string) time.Duration {
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return min(time.Duration(seconds)*time.Second, maxRetryAfter)
	}
	if at, err := http.ParseTime(value); err == nil {
		return min(max(time.Until(at), 0), maxRetryAfter)
	}
	return 0
}

// done asks for Espejo's own "success": the 200 of a maintenance page must not close a mark.
func (r *Reply) done() bool {
	return r.Status/100 == 2 && r.success && r.Motivo != "version_anterior"
}

// ReplyError is a reply that does not say "done".
type ReplyError struct {
	Reply
}

func (e *ReplyError) Error() string {
	if e.Motivo == "" {
		return fmt.Sprintf("status %d with a body that is not Espejo's: check the URL and the proxy", e.Status)
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%d %s: %s", e.Status, e.Motivo, e.Message)
	if len(e.Context) > len("null") {
		fmt.Fprintf(&text, " %s", e.Context)
	}
	for _, field := range slices.Sorted(maps.Keys(e.Errors)) {
		fmt.Fprintf(&text, " [%s: %s]", field, strings.Join(e.Errors[field], " "))
	}
	if e.cause != nil {
		fmt.Fprintf(&text, " (%v)", e.cause)
	}
	return text.String()
}

// Unwrap gives [ErrSignatureHeaders], where that is why the request was refused.
func (e *ReplyError) Unwrap() error { return e.cause }
