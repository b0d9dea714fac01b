package smtptest

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/emersion/go-smtp"
)

// The only application that an Issuer knows.
const (
	ClientID     = "espejo"
	ClientSecret = "a~client/secret"
	Scope        = "https://outlook.office365.com/.default"
)

// Issuer gives tokens for client credentials, as Microsoft's token endpoint does.
type Issuer struct {
	URL string

	mu      sync.Mutex
	issued  []string
	revoked int // how many of the first
}

// StartIssuer serves tokens that last so many seconds, until the test ends.
func StartIssuer(t testing.TB, seconds int) *Issuer {
	t.Helper()
	issuer := new(Issuer)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		for field, want := range map[string]string{"grant_type": "client_credentials", "client_id": ClientID, "client_secret": ClientSecret, "scope": Scope} {
			if got := r.PostFormValue(field); got != want {
				w.WriteHeader(http.StatusUnauthorized)
				fmt.Fprintf(w, `{"error":"invalid_client","error_description":%q}`, "bad "+field+" "+got+"\r\nTrace ID: 1")
				return
			}
		}
		issuer.mu.Lock()
		defer issuer.mu.Unlock()
		token := rand.Text()
		issuer.issued = append(issuer.issued, token)
		fmt.Fprintf(w, `{"token_type":"Bearer","expires_in":%d,"access_token":%q}`, seconds, token)
	}))
	t.Cleanup(server.Close)
	issuer.URL = server.URL
	return issuer
}

// Issued returns every token so far.
func (i *Issuer) Issued() []string {
	i.mu.Lock()
	defer i.mu.Unlock()
	return slices.Clone(i.issued)
}

// Revoke ends every token so far.
func (i *Issuer) Revoke() {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.revoked = len(i.issued)
}

func (i *Issuer) admits(response string) bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	return slices.ContainsFunc(i.issued[i.revoked:], func(token string) bool {
		return response == "user="+Username+"\x01auth=Bearer "+token+"\x01\x01"
	})
}

// tokenServer is the XOAUTH2 mechanism, which go-sasl lacks.
type tokenServer struct{ *session }

func (s tokenServer) Next(response []byte) (challenge []byte, done bool, err error) {
	if !s.server.options.Issuer.admits(string(response)) {
		return nil, true, smtp.ErrAuthFailed
	}
	s.mail.Login = xoauth2
	return nil, true, nil
}

const xoauth2 = "XOAUTH2"
