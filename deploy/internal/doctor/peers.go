package doctor

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/espejo-replica/espejo/deploy/internal/desk"
	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/status"
)

const (
	peersCheck = "peers"
	probeTime  = 10 * time.Second
)

func (e *exam) checkPeers(ctx context.Context) {
	peers := peer.NewDirectory(usable[peer.Config](e.source))
	for _, service := range app.Enabled(e.source, e.services) {
		switch setting := strings.ToUpper(service.Name) + "_URL"; {
		case service.Name == peer.Gateway:
			e.checkGateway(ctx)
		case peers[service.Name].Known():
			e.checkService(ctx, service.Name, setting, peers[service.Name])
		case e.source.Get(setting) != "":
			e.fail(peersCheck, setting+" is set, but GATEWAY_SECRETO_INTERNO is not", "give every service the same GATEWAY_SECRETO_INTERNO")
		}
	}
}

// checkService asks a service that runs apart, as the others would.
func (e *exam) checkService(ctx context.Context, name, setting string, service *peer.Peer) {
	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	var state status.Service
	reply, err := service.Do(ctx, peer.Request{Method: http.MethodGet, Path: status.Path})
	switch {
	case err != nil:
		e.fail(peersCheck, err.Error(), "check that "+name+" is running, and "+setting)
	case json.Unmarshal(reply.Body, &state) != nil || state.Name != name:
		e.fail(peersCheck, fmt.Sprintf("what answers at %s is not %s (it calls itself %q)", setting, name, state.Name), "mend "+setting)
	case !state.Ready:
		e.fail(peersCheck, name+" is not ready: "+state.Problem)
	case state.Version != app.Version():
		e.warn(peersCheck, name+" is ready, but is version "+state.Version+" and this program is "+app.Version())
	default:
		e.pass(peersCheck, name+" is ready")
	}
}

// checkGateway only warns of a gateway that is not there: doctor is also run before the first start.
func (e *exam) checkGateway(ctx context.Context) {
	ready, err := askReadiness(ctx, usable[desk.Config](e.source))
	if err != nil {
		e.warn(peersCheck, "the gateway does not answer: "+err.Error(), "start Espejo, or check ESPEJO_URL and HTTP_ADDR")
		return
	}
	for _, name := range slices.Sorted(maps.Keys(ready)) {
		if ready[name] {
			e.pass(peersCheck, name+" is ready")
		} else {
			e.fail(peersCheck, name+" is running, but is not ready", "its log says why")
		}
	}
}

// askReadiness gives the services of the gateway's process, and whether each can work.
func askReadiness(ctx context.Context, config desk.Config) (map[string]bool, error) {
	url, transport, err := config.Gateway()
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimRight(url, "/")+"/readyz", nil)
	if err != nil {
		return nil, err
	}
	request.Close = true
	reply, err := (&http.Client{Transport: transport, Timeout: probeTime}).Do(request)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	var health httpx.Reply[map[string]bool]
	if json.UnmarshalRead(reply.Body, &health) != nil || len(health.Data) == 0 {
		return nil, fmt.Errorf("%s gave a %d that is not Espejo's", request.URL.Redacted(), reply.StatusCode)
	}
	return health.Data, nil
}
