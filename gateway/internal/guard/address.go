package guard

import (
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/settings"
)

// longestSeen cuts an X-Forwarded-For entry that is no address, before it is shown.
const longestSeen = 64

// Networks is a setting that lists addresses and CIDR ranges.
type Networks []netip.Prefix

// UnmarshalText reads a comma-separated list.
func (n *Networks) UnmarshalText(text []byte) error {
	*n = nil
	for _, item := range settings.Split(string(text)) {
		network, err := netip.ParsePrefix(item)
		if address, failure := netip.ParseAddr(item); failure == nil {
			network, err = address.Prefix(address.BitLen())
		}
		if err != nil {
			return fmt.Errorf("%q is neither an address nor a range such as 10.0.0.0/24", item)
		}
		const mappedPrefix = 96
		if network.Addr().Is4In6() && network.Bits() >= mappedPrefix {
			network = netip.PrefixFrom(network.Addr().Unmap(), network.Bits()-mappedPrefix)
		}
		*n = append(*n, network)
	}
	return nil
}

func (n Networks) contain(address netip.Addr) bool {
	return slices.ContainsFunc(n, func(network netip.Prefix) bool { return network.Contains(address) })
}

// source is where a request comes from. An entry that is no address has only its text, and is in no network.
type source struct {
	address netip.Addr
	text    string
}

func (s source) String() string {
	if s.address.IsValid() {
		return s.address.String()
	}
	return s.text[:min(len(s.text), longestSeen)]
}

// sourceOf gives the peer or, behind trusted proxies, the rightmost forwarded entry that is not one:
// whatever stands to its left was written by the caller.
func sourceOf(r *http.Request, proxies Networks) source {
	peer := parseSource(r.RemoteAddr)
	if !proxies.contain(peer.address) {
		return peer
	}
	for _, line := range slices.Backward(r.Header["X-Forwarded-For"]) {
		for _, entry := range slices.Backward(settings.Split(line)) {
			if hop := parseSource(entry); !proxies.contain(hop.address) {
				return hop
			}
		}
	}
	return peer
}

// NameCaller is the middleware by which the log has the source of a request that came through these proxies.
func (n Networks) NameCaller(c *gin.Context) {
	if from := sourceOf(c.Request, n); from.text != c.Request.RemoteAddr {
		httpx.CameFrom(c, from.String())
	}
}

func parseSource(text string) source {
	withPort, err := netip.ParseAddrPort(text)
	address := withPort.Addr()
	if err != nil {
		address, _ = netip.ParseAddr(strings.TrimSuffix(strings.TrimPrefix(text, "["), "]")) // else the zero Addr
	}
	return source{address.Unmap().WithZone(""), text}
}
