package guard

import (
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/gateway/client/signature"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/settings"
)

func networks(t testing.TB, list string) (n Networks) {
	require.NoError(t, n.UnmarshalText([]byte(list)))
	return n
}

func TestTheSourceIsTheRightmostAddressThatIsNoTrustedProxy(t *testing.T) {
	proxies := networks(t, "10.0.0.9, 192.0.2.0/24, fe80::1")
	for _, each := range []struct {
		peer      string
		forwarded []string
		source    string
	}{
		{"10.0.0.2:1", []string{"203.0.113.7"}, "10.0.0.2"},
		{"10.0.0.9:1", nil, "10.0.0.9"},
		{"10.0.0.9:1", []string{"192.0.2.4"}, "10.0.0.9"},
		{"[::ffff:10.0.0.9]:1", []string{"::ffff:203.0.113.7"}, "203.0.113.7"},
		{"[fe80::1%eth0]:1", []string{"203.0.113.7:51234"}, "203.0.113.7"},
		{"10.0.0.9:1", []string{"[2001:DB8::5]:443"}, "2001:db8::5"},
		{"10.0.0.9:1", []string{"[2001:db8::5]"}, "2001:db8::5"},
		{"10.0.0.9:1", []string{"203.0.113.7, 198.51.100.9,192.0.2.5:80,"}, "198.51.100.9"},
		{"10.0.0.9:1", []string{"203.0.113.7", "198.51.100.9", "192.0.2.4"}, "198.51.100.9"},
		{"10.0.0.9:1", []string{"203.0.113.7, unknown"}, "unknown"},
	} {
		r := &http.Request{RemoteAddr: each.peer, Header: http.Header{"X-Forwarded-For": each.forwarded, "X-Real-Ip": {"10.9.9.9"}}}
		assert.Equal(t, each.source, sourceOf(r, proxies).String(), each)
	}
}

func TestNetworksTakeEachSpellingOfAnAddress(t *testing.T) {
	list := networks(t, "10.0.0.1, 10.1.0.7/24, ::ffff:10.2.0.1, ::ffff:10.3.0.0/120, 2001:db8::/32")
	for address, listed := range map[string]bool{
		"10.0.0.1": true, "10.0.0.10": false, "10.1.0.255": true, "10.1.1.0": false,
		"10.2.0.1": true, "10.3.0.9": true, "10.3.1.9": false, "2001:db8::1": true, "2001:db9::1": false,
	} {
		assert.Equal(t, listed, list.contain(netip.MustParseAddr(address)), address)
	}
	assert.False(t, networks(t, "0.0.0.0/0, ::/0").contain(parseSource("unknown").address))
	for _, bad := range []string{"10.0.0.300", "10.0.0.0/40", "portal", "*", "10.0.0.1:80"} {
		assert.ErrorContains(t, new(Networks).UnmarshalText([]byte("10.0.0.1,"+bad)), bad)
	}
}

// Whatever a caller writes into X-Forwarded-For, the entry that the proxy appends is the source.
func FuzzForwardedFor(f *testing.F) {
	for _, seed := range []string{"", "10.0.0.1", "10.0.0.1, [::1]:80,,", "[", `"10.0.0.1`, "10.0.0.9%eth0"} {
		f.Add(seed)
	}
	proxies := networks(f, "10.0.0.9")
	f.Fuzz(func(t *testing.T, forged string) {
		for _, lines := range [][]string{{forged + ", 198.51.100.9"}, {forged, "198.51.100.9:4711, 10.0.0.9"}} {
			r := &http.Request{RemoteAddr: "10.0.0.9:1", Header: http.Header{"X-Forwarded-For": lines}}
			assert.Equal(t, "198.51.100.9", sourceOf(r, proxies).String())
		}
		if seen := parseSource(forged); seen.address.IsValid() {
			assert.True(t, networks(t, seen.String()).contain(seen.address), "the address shown can be put in the allowlist")
		}
	})
}

func TestABudgetComesAllAtOnceAndRefillsOverAMinute(t *testing.T) {
	now, budget := time.Now(), NewBudget(4)
	spend := func(after time.Duration) int {
		wait, ok := budget.Spend(now.Add(after))
		assert.Equal(t, wait == 0, ok)
		return wait
	}
	assert.Equal(t, []int{0, 0, 0, 0, 15, 1, 0, 15},
		[]int{spend(0), spend(0), spend(0), spend(0), spend(0), spend(14500 * time.Millisecond), spend(15100 * time.Millisecond), spend(15100 * time.Millisecond)})
	budget = NewBudget(0)
	for range 100 {
		assert.Zero(t, spend(0))
	}
}

var noon = time.Unix(1_800_000_000, 900_000_000)

func newGuard(t testing.TB) *Guard {
	config, err := settings.Parse[Config](settings.Source{{"REPLICACION_SECRETO": "s", "REPLICACION_IPS": "192.0.2.1", "SINCRONIZACION_RATE_LIMIT": "0"}})
	require.NoError(t, err)
	g, err := New(config, incident.NewQueue(zap.NewNop(), nil), nil, func() time.Time { return noon })
	require.NoError(t, err)
	return g
}

func signedAt(g *Guard, when time.Time) *http.Request {
	r := httptest.NewRequest(http.MethodGet, "/estado", nil) // from 192.0.2.1
	g.scheme.Sign(r.Header, signature.Path, "s", when, &signature.Request{Method: r.Method, Path: r.URL.Path})
	return r
}

func TestASignatureMayBe300SecondsOffEitherWay(t *testing.T) {
	g := newGuard(t)
	for seconds, fresh := range map[int]bool{-301: false, -300: true, 300: true, 301: false} {
		_, err := g.Admit(httptest.NewRecorder(), signedAt(g, noon.Add(time.Duration(seconds)*time.Second)), Rule{Mode: signature.Path})
		assert.Equal(t, fresh, err == nil, seconds)
	}
}

func TestEachSecretIsCountedByItsPlace(t *testing.T) {
	config, metrics := newGuard(t).config, prometheus.NewRegistry()
	config.Secrets = []settings.Secret{"new", "s"}
	g, err := New(config, incident.NewQueue(zap.NewNop(), nil), metrics, func() time.Time { return noon })
	require.NoError(t, err)
	for _, mode := range []signature.Mode{signature.Path, signature.Body, signature.Path} { // the second is refused
		_, _ = g.Admit(httptest.NewRecorder(), signedAt(g, noon), Rule{Mode: mode})
	}
	families, err := metrics.Gather()
	require.NoError(t, err)
	uses := map[string]float64{}
	for _, series := range families[0].GetMetric() {
		uses[series.GetLabel()[0].GetValue()] = series.GetCounter().GetValue()
	}
	assert.Equal(t, map[string]float64{"1": 0, "2": 2}, uses)
}

// Only the right pair of headers passes, and every other is a 401.
func FuzzSignatureHeaders(f *testing.F) {
	g := newGuard(f)
	right := signedAt(g, noon).Header
	value, when := right.Get("X-Signature"), right.Get("X-Timestamp")
	for _, seed := range [][2]string{{value, when}, {strings.ToUpper(value), when}, {"v2=" + value, when}, {value, "0" + when}, {value[2:], "-1"}, {}} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, givenValue, givenWhen string) {
		r := signedAt(g, noon)
		r.Header = http.Header{"X-Signature": {givenValue}, "X-Timestamp": {givenWhen}}
		_, err := g.Admit(httptest.NewRecorder(), r, Rule{Mode: signature.Path})
		if strings.EqualFold(givenValue, value) && givenWhen == when {
			assert.NoError(t, err)
		} else {
			assert.ErrorIs(t, err, httpx.ErrSignature)
		}
	})
}
