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

	tolerance = 5 * time.Minute
	maxBody   = 32 << 20
)

func sign(header http.Header, request *Request, secret settings.Secret) {
	header.Set(timeHeader, strconv.FormatInt(time.Now().Unix(), 10))
	header.Set(bodyHeader, bodyHash(request.Body))
	header.Set(integrationHeader, request.Integration)
	header.Set(keyHeader, request.IdempotencyKey)
	header.Set(signatureHeader, digest(secret, request.Method, request.Path, request.Query, header))
}

func digest(secret settings.Secret, method, path, query string, header http.Header) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(strings.Join([]string{
		"interno", header.Get(timeHeader), method, strconv.Quote(path), query,
		header.Get(bodyHeader), header.Get(integrationHeader), header.Get(keyHeader),
	}, "\n")))
	return hex.EncodeToString(mac.Sum(nil))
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
	given := []byte(r.Header.Get(signatureHeader))
	return slices.ContainsFunc(c.Secrets, func(secret settings.Secret) bool {
		return hmac.Equal(given, []byte(digest(secret, r.Method, r.URL.Path, r.URL.RawQuery, r.Header)))
	})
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
		Integration: r.Header.Get(integrationHeader), IdempotencyKey: r.Header.Get(keyHeader),
	}))
}
