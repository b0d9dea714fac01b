package peer

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/settings"
)

// The body's hash has a header of its own, so that a stranger is refused before its body is read.
// The key avoids the name Idempotency-Key, on which net/http would repeat a POST by itself.
const (
	signatureHeader   = "X-Espejo-Firma"
	timeHeader        = "X-Espejo-Hora"
	bodyHeader        = "X-Espejo-Cuerpo"
	integrationHeader = "X-Espejo-Integracion"
	keyHeader         = "X-Espejo-Llave"
	// The caller is signed apart, so that a service that does not know of it still admits the call.
	callerHeader          = "X-Espejo-Llamante"
	callerSignatureHeader = "X-Espejo-Llamante-Firma"

	tolerance = 5 * time.Minute
	maxBody   = 32 << 20
)

func sign(header http.Header, request *Request, secret settings.Secret) {
	header.Set(timeHeader, strconv.FormatInt(time.Now().Unix(), 10))
	header.Set(bodyHeader, bodyHash(request.Body))
	header.Set(integrationHeader, request.Integration)
	header.Set(keyHeader, request.IdempotencyKey)
	header.Set(signatureHeader, digest(secret, request.Method, request.Path, request.Query, header))
	if request.Caller != (Caller{}) {
		text, _ := json.Marshal(request.Caller, jsontext.AllowInvalidUTF8(true)) // text and booleans cannot fail
		header.Set(callerHeader, hex.EncodeToString(text))
		header.Set(callerSignatureHeader, callerDigest(secret, header))
	}
}

func callerDigest(secret settings.Secret, header http.Header) string {
	return mac(secret, "llamante", header.Get(signatureHeader), header.Get(callerHeader))
}

// callerOf is empty unless the caller was signed for this very call.
func (c Config) callerOf(header http.Header) (caller Caller) {
	text, _ := hex.DecodeString(header.Get(callerHeader))
	if len(text) > 0 && c.signs(header.Get(callerSignatureHeader), func(secret settings.Secret) string { return callerDigest(secret, header) }) {
		_ = json.Unmarshal(text, &caller) // a gateway wrote it
	}
	return caller
}

func digest(secret settings.Secret, method, path, query string, header http.Header) string {
	return mac(secret, "interno", header.Get(timeHeader), method, strconv.Quote(path), query,
		header.Get(bodyHeader), header.Get(integrationHeader), header.Get(keyHeader))
}

func mac(secret settings.Secret, lines ...string) string {
	hash := hmac.New(sha256.New, []byte(secret))
	hash.Write([]byte(strings.Join(lines, "\n")))
	return hex.EncodeToString(hash.Sum(nil))
}

func bodyHash(body []byte) string {
	sum := sha256.Sum256(body)
	return hex.EncodeToString(sum[:])
}

// Signed tells whether another service signed these headers lately.
func (c Config) Signed(r *http.Request) bool {
	seconds, err := strconv.ParseInt(r.Header.Get(timeHeader), 10, 64)
	if err != nil || time.Since(time.Unix(seconds, 0)).Abs() > tolerance {
		return false
	}
	return c.signs(r.Header.Get(signatureHeader), func(secret settings.Secret) string {
		return digest(secret, r.Method, r.URL.Path, r.URL.RawQuery, r.Header)
	})
}

func (c Config) signs(given string, digest func(settings.Secret) string) bool {
	return slices.ContainsFunc(c.Secrets, func(secret settings.Secret) bool { return hmac.Equal([]byte(given), []byte(digest(secret))) })
}

// Admit is the middleware that lets only other services through, and makes From work.
func (c Config) Admit(call *gin.Context) {
	r := call.Request
	if r.Context().Value(requestKey{}) != nil {
		return
	}
	if !c.Signed(r) || r.ContentLength < 0 || r.ContentLength > maxBody {
		httpx.Fail(call, httpx.ErrSignature.Sayf("Este servicio solo atiende al gateway."))
		return
	}
	body := make([]byte, r.ContentLength)
	if _, err := io.ReadFull(r.Body, body); err != nil || bodyHash(body) != r.Header.Get(bodyHeader) {
		httpx.Fail(call, httpx.ErrSignature.Sayf("El cuerpo no es el que se firmó."))
		return
	}
	call.Request = r.WithContext(context.WithValue(r.Context(), requestKey{}, &Request{
		Method: r.Method, Path: r.URL.Path, Query: r.URL.RawQuery, Body: body,
		Integration: r.Header.Get(integrationHeader), IdempotencyKey: r.Header.Get(keyHeader), Caller: c.callerOf(r.Header),
	}))
}
