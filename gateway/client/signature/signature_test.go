package signature_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/gateway/client/signature"
)

const emptyObjectHash = "44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a"

var signedAt = time.Unix(1800000000, 0)

func request() *signature.Request {
	return &signature.Request{Method: "POST", Path: "/a%2Fb", Query: "ids=1,2", Body: []byte("{}")}
}

func mac(secret, text string) string {
	h := hmac.New(sha256.New, []byte(secret))
	h.Write([]byte(text))
	return hex.EncodeToString(h.Sum(nil))
}

func scheme(t testing.TB, cfg signature.Config) *signature.Scheme {
	t.Helper()
	s, err := signature.New(cfg)
	require.NoError(t, err)
	return s
}

func claimOf(t *testing.T, s *signature.Scheme, mode signature.Mode, secret string) signature.Claim {
	t.Helper()
	h := http.Header{}
	s.Sign(h, mode, secret, signedAt, request())
	claim, err := s.Claim(h)
	require.NoError(t, err)
	return claim
}

func TestSignsTheManualsTexts(t *testing.T) {
	for mode, want := range map[signature.Mode]string{
		signature.Path: mac("s", "1800000000\nPOST\n/a%2Fb"),
		signature.Body: mac("s", "1800000000\nPOST\n/a%2Fb\n"+emptyObjectHash),
		signature.Full: "v2=" + mac("s", "v2\n1800000000\nPOST\n/a%2Fb\nids=1,2\n"+emptyObjectHash),
	} {
		h := http.Header{}
		scheme(t, signature.Config{}).Sign(h, mode, "s", signedAt, request())
		assert.Equal(t, http.Header{"X-Signature": {want}, "X-Timestamp": {"1800000000"}}, h)
	}
}

func TestSignsAnotherSendersText(t *testing.T) {
	s := scheme(t, signature.Config{Header: "Firma", TimestampHeader: "Hora", BodyTemplate: `{"t":{timestamp}}\n{query}|{body}`})
	h := http.Header{}
	r := request()
	r.Query = "{body}" // a value is never read as a placeholder
	s.Sign(h, signature.Body, "s", signedAt, r)
	assert.Equal(t, http.Header{"Firma": {mac("s", "{\"t\":1800000000}\n{body}|{}")}, "Hora": {"1800000000"}}, h)
}

func TestARouteTakesItsOwnModeOrFull(t *testing.T) {
	s := scheme(t, signature.Config{})
	modes := []signature.Mode{signature.Path, signature.Body, signature.Full}
	for _, sent := range modes {
		for _, route := range modes {
			got := s.Verify(claimOf(t, s, sent, "old"), route, []string{"new", "old"}, request())
			assert.Equal(t, sent == route || sent == signature.Full, got, "sent %d, route %d", sent, route)
		}
	}
}

func TestRefusesForgeries(t *testing.T) {
	s := scheme(t, signature.Config{})
	claim := claimOf(t, s, signature.Full, "s")
	for name, change := range map[string]func(*signature.Request){
		"method": func(r *signature.Request) { r.Method = "GET" },
		"path":   func(r *signature.Request) { r.Path = "/a/b" },
		"query":  func(r *signature.Request) { r.Query = "ids=1" },
		"body":   func(r *signature.Request) { r.Body = nil },
	} {
		r := request()
		change(r)
		assert.False(t, s.Verify(claim, signature.Path, []string{"s"}, r), name)
	}
	assert.False(t, s.Verify(claim, signature.Path, []string{"other"}, request()))
	assert.False(t, s.Verify(claimOf(t, s, signature.Full, ""), signature.Path, []string{""}, request()))
	assert.False(t, s.Verify(signature.Claim{}, signature.Path, []string{"s"}, request()))

	h := http.Header{"X-Signature": {mac("s", "v2\n1800000000\nPOST\n/a%2Fb\nids=1,2\n"+emptyObjectHash)}, "X-Timestamp": {"1800000000"}}
	unprefixed, err := s.Claim(h)
	require.NoError(t, err)
	assert.False(t, s.Verify(unprefixed, signature.Full, []string{"s"}, request()))
}

func TestFreshOnBothSidesOfTheTolerance(t *testing.T) {
	claim := claimOf(t, scheme(t, signature.Config{}), signature.Path, "s")
	for offset, want := range map[time.Duration]bool{
		-301 * time.Second: false, -300 * time.Second: true, 300900 * time.Millisecond: true, 301 * time.Second: false,
	} {
		assert.Equal(t, want, claim.Fresh(signedAt.Add(offset), 300*time.Second), offset)
	}
}

func TestNewNamesEveryFault(t *testing.T) {
	_, err := signature.New(signature.Config{Header: "a b", PathTemplate: "{path}", BodyTemplate: "{timestamp}"})
	for _, want := range []string{`"a b" is not a header name`, "path template: the signed text lacks {timestamp}", "lacks {body}"} {
		require.ErrorContains(t, err, want)
	}
	_, err = signature.New(signature.Config{Header: "x-timestamp", PathTemplate: "{timestamp}{ruta}"})
	require.ErrorContains(t, err, "cannot share")
	require.ErrorContains(t, err, "unknown placeholder {ruta}")
}

func FuzzTemplate(f *testing.F) {
	for _, seed := range []string{signature.PathText, signature.FullText, "{{timestamp}}{body}", "{timestamp}{relative_path}{?query}", "{timestamp", `\\n{timestamp}\`, "{x}{timestamp}"} {
		f.Add(seed)
	}
	naive := strings.NewReplacer(`\n`, "\n", "{timestamp}", "1800000000", "{method}", "POST", "{path}", "/a%2Fb",
		"{query}", "ids=1,2", "{body}", "{}", "{body_sha256}", emptyObjectHash, "{relative_path}", "a%2Fb", "{?query}", "?ids=1,2")
	s := scheme(f, signature.Config{})
	f.Fuzz(func(t *testing.T, text string) {
		template, err := signature.ParseTemplate(text)
		if err != nil {
			return
		}
		require.Contains(t, text, "{timestamp}")
		claim, err := s.Claim(http.Header{"X-Signature": {mac("s", naive.Replace(text))}, "X-Timestamp": {"1800000000"}})
		require.NoError(t, err)
		require.True(t, template.Matches(claim, []string{"s"}, request()))
		again, err := signature.ParseTemplate(template.String())
		require.NoError(t, err)
		require.Equal(t, template, again)
	})
}

func FuzzClaim(f *testing.F) {
	good := mac("s", "1800000000\nPOST\n/a%2Fb")
	for _, seed := range [][2]string{
		{good, "1800000000"}, {strings.ToUpper(good), "1800000000"}, {"V2=" + good, "1800000000"}, {good, "+1800000000"},
		{good, "01800000000"}, {good[2:], "1800000000"}, {good, "9223372036854775807"}, {"", ""}, {good, "-1"},
	} {
		f.Add(seed[0], seed[1])
	}
	s := scheme(f, signature.Config{})
	f.Fuzz(func(t *testing.T, value, timestamp string) {
		claim, err := s.Claim(http.Header{"X-Signature": {value}, "X-Timestamp": {timestamp}})
		admitted := err == nil && claim.Fresh(signedAt, 0) && s.Verify(claim, signature.Path, []string{"s"}, request())
		require.Equal(t, strings.ToLower(value) == good && timestamp == "1800000000", admitted)
	})
}

func ExampleScheme_Sign() {
	scheme, _ := signature.New(signature.Config{})
	header := http.Header{}
	scheme.Sign(header, signature.Full, "secret", time.Unix(1800000000, 0),
		&signature.Request{Method: "GET", Path: "/reservaciones/replicacion/estado", Query: "ids=163290"})

	claim, _ := scheme.Claim(header)
	for _, query := range []string{"ids=163290", "ids=1"} {
		fmt.Println(scheme.Verify(claim, signature.Path, []string{"secret"},
			&signature.Request{Method: "GET", Path: "/reservaciones/replicacion/estado", Query: query}))
	}
	// Output:
	// true
	// false
}
