// Package keys keeps the member API's integrations and their keys.
package keys

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Scope is a group of routes that a key may use.
type Scope string

// The scopes.
const (
	Catalogue Scope = "catalogo"
	Bookings  Scope = "reservaciones"
	Payments  Scope = "pagos"
	Till      Scope = "tx"
	// Members is for the club's own site: every member's points and, with Bookings, reservations.
	Members Scope = "socios"
)

var scopes = []Scope{Catalogue, Bookings, Payments, Till, Members}

const longestName = 100

// Key is all that is known of a key, which does not include the key itself.
type Key struct {
	ID            string   `json:"id"`
	Integration   string   `json:"integration"`
	IntegrationID string   `json:"integrationId"`
	Public        bool     `json:"public"`
	Scopes        []Scope  `json:"scopes"`
	Origins       []string `json:"origins"`
	Created       string   `json:"created"`
	Revoked       bool     `json:"revoked"`
	Suspended     bool     `json:"suspended"`

	hash string
	// changes counts the suspensions and resumptions of its integration.
	changes int
}

// Request describes a key to be made.
type Request struct {
	Integration string
	Scopes      []string
	Public      bool
	Origins     []string
}

// Key checks the request, and names all its faults at once.
func (r Request) Key() (Key, error) {
	key := Key{Integration: strings.TrimSpace(r.Integration), Public: r.Public}
	var faults []error
	fault := func(format string, args ...any) { faults = append(faults, fmt.Errorf(format, args...)) }

	if name := key.Integration; name == "" || utf8.RuneCountInString(name) > longestName ||
		!utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		fault("--integration must be a name of 1 to %d printable characters", longestName)
	}
	if len(r.Scopes) == 0 {
		fault("--scopes must name at least one of %s", join(scopes))
	}
	for _, name := range r.Scopes {
		switch scope := Scope(strings.TrimSpace(name)); {
		case !slices.Contains(scopes, scope):
			fault("%q is not a scope: choose from %s", name, join(scopes))
		case r.Public && scope != Catalogue:
			fault("anyone can read a public key, so it cannot have the scope %s: make a secret key for that", scope)
		case !slices.Contains(key.Scopes, scope):
			key.Scopes = append(key.Scopes, scope)
		}
	}
	if r.Public != (len(r.Origins) > 0) {
		fault("--public and --origin go together: a public key works only from its origins, and a secret key never in a browser")
	}
	for _, text := range r.Origins {
		if origin, ok := normalOrigin(text); !ok {
			fault("%q is not an origin: give a scheme and an ASCII host, with no path or wildcard, such as https://club.example.com", text)
		} else if !slices.Contains(key.Origins, origin) {
			key.Origins = append(key.Origins, origin)
		}
	}
	return key, errors.Join(faults...)
}

var (
	originShape  = regexp.MustCompile(`^https?://([a-z0-9_.-]+|\[[0-9a-f:]+\])(:[1-9]\d{0,4})?$`)
	defaultPorts = map[string]string{"http": ":80", "https": ":443"}
)

// normalOrigin spells an origin as browsers send it.
func normalOrigin(text string) (string, bool) {
	origin := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(text)), "/")
	parsed, err := url.Parse(origin)
	if err != nil || !originShape.MatchString(origin) {
		return "", false
	}
	return strings.TrimSuffix(origin, defaultPorts[parsed.Scheme]), true
}

// hashOf needs no salt or stretching: a key is 192 random bits.
func hashOf(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

func randomHex(bytes int) string {
	random := make([]byte, bytes)
	_, _ = rand.Read(random) // it never fails
	return hex.EncodeToString(random)
}

func join[Text ~string](items []Text) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = string(item)
	}
	return strings.Join(texts, ",")
}
