package rig

import (
	"math/rand/v2"
	"net"
	"strconv"
	"testing"
)

// These ports lie below those that the system hands to outgoing connections and to ":0".
const firstPort, ports = 20000, 12000

// FreeAddr returns a loopback address that stays this test's even while nothing listens on it.
// The UDP port of the same number is the claim that other tests, in any process, respect.
func FreeAddr(t testing.TB) string {
	t.Helper()
	for range 200 {
		addr := net.JoinHostPort("127.0.0.1", strconv.Itoa(firstPort+rand.IntN(ports)))
		claim, err := net.ListenPacket("udp", addr)
		if err != nil {
			continue
		}
		// A dial, since a trial listener could linger in a child that another test is forking.
		if taken, err := net.Dial("tcp", addr); err == nil {
			taken.Close()
			claim.Close()
			continue
		}
		t.Cleanup(func() { claim.Close() })
		return addr
	}
	t.Fatal("found no free port")
	return ""
}
