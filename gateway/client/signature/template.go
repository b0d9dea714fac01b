package signature

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// The signed texts of docs/gateway.md, as they are written in a setting.
const (
	PathText = `{timestamp}\n{method}\n{path}`
	BodyText = `{timestamp}\n{method}\n{path}\n{body_sha256}`
	FullText = `v2\n{timestamp}\n{method}\n{path}\n{query}\n{body_sha256}`
)

const (
	timestamp  = "{timestamp}"
	method     = "{method}"
	path       = "{path}"
	query      = "{query}"
	body       = "{body}"
	bodySHA256 = "{body_sha256}"

	relativePath = "{relative_path}" // without its leading slash, as Laravel's Request::path gives it
	markedQuery  = "{?query}"        // with its "?", or nothing if there is no query
)

var (
	placeholders = []string{timestamp, method, path, query, body, bodySHA256, relativePath, markedQuery}
	// Any word in braces counts, so that a misspelt one is an error and not signed as it stands.
	placeholderPattern = regexp.MustCompile(`\{\??[\w -]+\}`)
)

// Request is the part of an HTTP request that can be signed. It remembers the hash of Body, so it
// must not be changed once signed or verified, nor used by two goroutines at once.
type Request struct {
	Method string
	Path   string // exactly as sent, still percent-encoded
	Query  string // exactly as sent, without the "?"
	Body   []byte

	bodyHash string
}

func (r *Request) hashBody() string {
	if r.bodyHash == "" {
		sum := sha256.Sum256(r.Body)
		r.bodyHash = hex.EncodeToString(sum[:])
	}
	return r.bodyHash
}

// Template is a parsed signed text. It is safe for concurrent use.
type Template struct {
	parts []string // placeholders and the literal text between them
}

// ParseTemplate reads a text over {timestamp} {method} {path} {query} {body} {body_sha256}
// {relative_path} and {?query}, in which the two characters \n stand for a line break. It refuses an
// unknown placeholder, and a text without {timestamp}, whose signatures would never expire.
func ParseTemplate(text string) (Template, error) {
	text = strings.ReplaceAll(text, `\n`, "\n")
	var t Template
	end := 0
	for _, at := range placeholderPattern.FindAllStringIndex(text, -1) {
		name := text[at[0]:at[1]]
		if !slices.Contains(placeholders, name) {
			return Template{}, fmt.Errorf("unknown placeholder %s: use %s", name, strings.Join(placeholders, " "))
		}
		t.parts = append(t.parts, text[end:at[0]], name)
		end = at[1]
	}
	t.parts = append(t.parts, text[end:])
	if !slices.Contains(t.parts, timestamp) {
		return Template{}, errors.New("the signed text lacks {timestamp}, so its signatures would never expire")
	}
	return t, nil
}

// ParseBodyTemplate is [ParseTemplate] for mode cuerpo: it also refuses a text that leaves the body out.
func ParseBodyTemplate(text string) (Template, error) {
	t, err := ParseTemplate(text)
	if err == nil && !slices.Contains(t.parts, body) && !slices.Contains(t.parts, bodySHA256) {
		return Template{}, errors.New("the signed text lacks {body} or {body_sha256}, so anyone could change the body")
	}
	return t, err
}

// String gives the template as it is written in a setting.
func (t Template) String() string {
	return strings.ReplaceAll(strings.Join(t.parts, ""), "\n", `\n`)
}

// Matches reports whether one of the secrets gives the claimed signature over this text. It looks at
// neither the claim's age nor its scheme. An empty secret matches nothing, nor does the zero Template.
func (t Template) Matches(claim Claim, secrets []string, r *Request) bool {
	if len(t.parts) == 0 {
		return false
	}
	return slices.ContainsFunc(secrets, func(secret string) bool {
		return secret != "" && hmac.Equal(claim.mac, t.mac(secret, claim.timestamp, r))
	})
}

func (t Template) mac(secret, signedAt string, r *Request) []byte {
	mac := hmac.New(sha256.New, []byte(secret))
	for _, part := range t.parts {
		switch part {
		case timestamp:
			part = signedAt
		case method:
			part = strings.ToUpper(r.Method)
		case path:
			part = r.Path
		case query:
			part = r.Query
		case relativePath:
			part = strings.TrimPrefix(r.Path, "/")
		case markedQuery:
			if part = ""; r.Query != "" {
				part = "?" + r.Query
			}
		case bodySHA256:
			part = r.hashBody()
		case body:
			mac.Write(r.Body)
			continue
		}
		_, _ = io.WriteString(mac, part) // a hash never fails
	}
	return mac.Sum(nil)
}
