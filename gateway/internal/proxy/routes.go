package proxy

import (
	"time"

	"github.com/espejo-replica/espejo/gateway/client/signature"
	"github.com/espejo-replica/espejo/gateway/internal/guard"
	"github.com/espejo-replica/espejo/gateway/internal/upload"
	"github.com/espejo-replica/espejo/internal/wire"
)

// How long a channel may take to answer.
const (
	replyTime     = 30 * time.Second
	longPollTime  = 45 * time.Second // the longest wait is 30 s
	catalogueTime = 2 * time.Minute
)

// Switches says which of the optional routes exist.
type Switches struct {
	Reverse    bool `env:"REPLICACION_INVERSA_HABILITADA" envDefault:"false"`
	Members    bool `env:"REPLICACION_MEMBRESIAS_HABILITADA" envDefault:"false"`
	Catalogues bool `env:"REPLICACION_CATALOGOS_HABILITADA" envDefault:"false"`
}

type route struct {
	wire.Route
	rule     guard.Rule
	patience time.Duration
}

func (s Switches) on(route wire.Route) bool {
	return map[string]bool{"": true, wire.ReverseSwitch: s.Reverse, wire.CatalogueSwitch: s.Catalogues, wire.MembersSwitch: s.Members}[route.Switch]
}

func routeOf(defined wire.Route) route {
	to := route{defined, guard.Rule{Mode: signature.Path, Limit: upload.MiB}, replyTime}
	if defined.SignsBody {
		to.rule.Mode = signature.Body
	}
	switch defined {
	case wire.Pendientes:
		to.patience = longPollTime
	case wire.Aplicar, wire.Comparar:
		to.rule.Limit, to.patience = 32*upload.MiB, catalogueTime
	}
	return to
}
