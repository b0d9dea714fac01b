package dbtest

import (
	"errors"
	"math/rand/v2"
	"net"
	"strconv"
	"sync"
)

// These ports lie below those that the system hands to outgoing connections and to ":0".
const firstPort, ports = 20000, 12000

// claims keeps the sockets from being collected, which would close them.
var claims sync.Map

// FreeAddr returns a loopback address that stays this process's even while nothing listens on it,
// as between a Kill and a Start. The UDP port of the same number is the claim that other tests respect.
func FreeAddr() (string, error) {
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
		claims.Store(addr, claim)
		return addr, nil
	}
	return "", errors.New("found no free port")
}
