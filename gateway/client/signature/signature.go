// Package signature signs and verifies requests to Espejo's replication routes: an HMAC-SHA256 of one
// of three texts, sent in hex beside the Unix time at which it was made.
package signature

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Mode names a signed text. A route takes its own mode, Path or Body, and also Full.
type Mode int

// The three signed texts.
const (
	Full Mode = iota // covers everything; sent as "v2=<hex>"
	Path             // leaves the query and the body unsigned
	Body             // "cuerpo" in docs/gateway.md; leaves the query unsigned
)

// The default header names.
const (
	DefaultHeader          = "X-Signature"
	DefaultTimestampHeader = "X-Timestamp"
)

const fullPrefix = "v2="

var headerName = regexp.MustCompile("^[A-Za-z0-9!#$%&'*+.^_`|~-]+$")

// Config describes a sender that departs from docs/gateway.md. An empty field takes the default.
type Config struct {
	Header          string
	TimestampHeader string
	PathTemplate    string // see ParseTemplate
	BodyTemplate    string // see ParseBodyTemplate
}

// Scheme is a checked Config. It is safe for concurrent use.
type Scheme struct {
	header, timestampHeader string
	texts                   [3]Template // by Mode
}

// New checks cfg, and names all its faults at once.
func New(cfg Config) (*Scheme, error) {
	s := &Scheme{
		header:          cmp.Or(cfg.Header, DefaultHeader),
		timestampHeader: cmp.Or(cfg.TimestampHeader, DefaultTimestampHeader),
	}
	var faults []error
	for _, name := range []string{s.header, s.timestampHeader} {
		if !headerName.MatchString(name) {
			faults = append(faults, fmt.Errorf("%q is not a header name", name))
		}
	}
	if strings.EqualFold(s.header, s.timestampHeader) {
		faults = append(faults, fmt.Errorf("the signature and the timestamp cannot share the header %s", s.header))
	}
	var err error
	if s.texts[Path], err = ParseTemplate(cmp.Or(cfg.PathTemplate, PathText)); err != nil {
		faults = append(faults, fmt.Errorf("path template: %w", err))
	}
	if s.texts[Body], err = ParseBodyTemplate(cmp.Or(cfg.BodyTemplate, BodyText)); err != nil {
		faults = append(faults, fmt.Errorf("cuerpo template: %w", err))
	}
	s.texts[Full], err = ParseBodyTemplate(FullText)
	if err = errors.Join(append(faults, err)...); err != nil {
		return nil, err
	}
	return s, nil
}

// Sign sets the signature and timestamp headers of r in h.
func (s *Scheme) Sign(h http.Header, mode Mode, secret string, now time.Time, r *Request) {
	signedAt := strconv.FormatInt(now.Unix(), 10)
	value := hex.EncodeToString(s.texts[mode].mac(secret, signedAt, r))
	if mode == Full {
		value = fullPrefix + value
	}
	h.Set(s.header, value)
	h.Set(s.timestampHeader, signedAt)
}

// Claim is what a request's two headers assert, well formed but not yet verified.
type Claim struct {
	Time time.Time // when the sender says that it signed
	Full bool      // signed with the full text

	timestamp string // as sent, since that is what was signed
	mac       []byte
}

// Claim reads the two headers. It needs no body, so a verifier can refuse a request cheaply.
func (s *Scheme) Claim(h http.Header) (Claim, error) {
	value, signedAt := h.Get(s.header), h.Get(s.timestampHeader)
	if value == "" {
		return Claim{}, fmt.Errorf("no %s header", s.header)
	}
	if signedAt == "" {
		return Claim{}, fmt.Errorf("no %s header", s.timestampHeader)
	}
	// 53 bits hold any honest time, in milliseconds too, and keep time.Unix from wrapping round.
	seconds, err := strconv.ParseUint(signedAt, 10, 53)
	if err != nil {
		return Claim{}, fmt.Errorf("%s is not a number of seconds", s.timestampHeader)
	}
	digits, full := strings.CutPrefix(strings.ToLower(value), fullPrefix)
	mac, err := hex.DecodeString(digits)
	if err != nil || len(mac) != sha256.Size {
		return Claim{}, fmt.Errorf("%s is not 64 hex digits", s.header)
	}
	return Claim{Time: time.Unix(int64(seconds), 0), Full: full, timestamp: signedAt, mac: mac}, nil
}

// Fresh reports whether the claim was made at most tolerance before or after now, in whole seconds.
func (c Claim) Fresh(now time.Time, tolerance time.Duration) bool {
	return now.Truncate(time.Second).Sub(c.Time).Abs() <= tolerance
}

// Verify reports whether one of the secrets signed r, for a route that takes mode. With mode Full
// nothing else is admitted. The caller also checks [Claim.Fresh].
func (s *Scheme) Verify(claim Claim, mode Mode, secrets []string, r *Request) bool {
	if claim.Full {
		return s.texts[Full].Matches(claim, secrets, r)
	}
	return mode != Full && s.texts[mode].Matches(claim, secrets, r)
}
