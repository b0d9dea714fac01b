// Package proxy forwards what the guard admits to the service of each replication route.
package proxy

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/espejo-replica/espejo/gateway/internal/guard"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/wire"
)

// pollGrace lets a poll that is leasing marks just now bring them home before a stop cuts it.
const pollGrace = 250 * time.Millisecond

var errContention = httpx.Refusal{
	Status: http.StatusConflict, Motivo: "contencion", Message: "El catálogo no se pudo aplicar por ahora. Reintente más tarde.",
}

var errStarting = errors.New("the service cannot work yet")

// Proxy is the replication door.
type Proxy struct {
	guard    *guard.Guard
	peers    peer.Directory
	stopping context.Context
	cutPolls context.CancelFunc
}

// New returns a proxy that forwards to peers.
func New(g *guard.Guard, peers peer.Directory) *Proxy {
	p := &Proxy{guard: g, peers: peers}
	p.stopping, p.cutPolls = context.WithCancel(context.Background())
	return p
}

// Mount adds the routes. One that is off answers as if it did not exist.
func (p *Proxy) Mount(router gin.IRoutes, switches Switches) {
	for _, defined := range wire.Routes {
		to := routeOf(defined)
		if switches.on(defined) {
			to.Mount(router, func(c *gin.Context) { p.serve(c, &to) })
			continue
		}
		router.Any(to.Path, func(c *gin.Context) {
			if defined != wire.Membresias { // the agent always tries it, and drops nothing
				p.guard.TurnAway(c.Writer, c.Request, to.rule, to.Switch)
			}
			httpx.Fail(c, httpx.ErrNotFound)
		})
	}
}

// EndPolls answers every long poll with an empty list. A channel in another process would go on holding them.
func (p *Proxy) EndPolls() { time.AfterFunc(pollGrace, p.cutPolls) }

func (p *Proxy) serve(c *gin.Context, to *route) {
	body, err := p.guard.Admit(c.Writer, c.Request, to.rule)
	if err != nil {
		fail(c, to, err, httpx.CallersFault)
		return
	}
	reply, err := func() (peer.Response, error) {
		defer body.Release() // before the reply, which a caller may be slow to read
		return p.forward(c.Request, to, body.Bytes)
	}()
	switch failed := err != nil || reply.Status >= http.StatusInternalServerError; {
	case failed && to.Route == wire.Pendientes && p.stopping.Err() != nil:
		httpx.OK("", "No hay replicaciones pendientes.", map[string][]struct{}{"items": {}}).Write(c)
	case err != nil:
		fail(c, to, err, httpx.Outage)
	case to.Route == wire.Aplicar && httpx.Unprepared(reply.Status, reply.Body):
		fail(c, to, errStarting, httpx.Outage)
	default:
		httpx.WriteRaw(c, reply.Status, reply.Motivo, reply.Body)
	}
}

func (p *Proxy) forward(r *http.Request, to *route, body []byte) (peer.Response, error) {
	ctx, cancel := context.WithTimeout(r.Context(), to.patience)
	defer cancel()
	if to.Route == wire.Pendientes {
		defer context.AfterFunc(p.stopping, cancel)()
	}
	return p.peers[to.Service].Do(ctx, peer.Request{Method: to.Method, Path: to.Path, Query: r.URL.RawQuery, Body: body})
}

// fail answers with a refusal as it stands, and with a status that the sender retries for anything else.
func fail(c *gin.Context, to *route, err error, blame func(*gin.Context, error)) {
	if _, foreseen := errors.AsType[httpx.Refusal](err); !foreseen {
		blame(c, err)
		if err = httpx.ErrUnavailable; to.Route == wire.Aplicar {
			err = errContention // a 5xx would open the breaker that reservations share
		}
	}
	httpx.Fail(c, err)
}
