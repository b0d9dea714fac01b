package proxy

import (
	"net/http"
	"time"

	"github.com/espejo-replica/espejo/gateway/client/signature"
	"github.com/espejo-replica/espejo/gateway/internal/guard"
	"github.com/espejo-replica/espejo/gateway/internal/upload"
	"github.com/espejo-replica/espejo/internal/peer"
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
	Catalogues bool `env:"REPLICACION_CATALOGOS_HABILITADA" envDefault:"false"`
}

type route struct {
	method, path string
	service      string
	rule         guard.Rule
	patience     time.Duration
	on           bool
}

const (
	pendientes = "/reservaciones/replicacion/pendientes"
	aplicar    = "/reservaciones/catalogo/aplicar"
)

func routes(s Switches) []route {
	const get, post = http.MethodGet, http.MethodPost
	var (
		path     = guard.Rule{Mode: signature.Path, Limit: upload.MiB}
		body     = guard.Rule{Mode: signature.Body, Limit: upload.MiB}
		snapshot = guard.Rule{Mode: signature.Body, Limit: 32 * upload.MiB}
	)
	return []route{
		{get, pendientes, peer.Reservaciones, path, longPollTime, true},
		{post, "/reservaciones/replicacion/veredicto", peer.Reservaciones, path, replyTime, true},
		{post, "/reservaciones/replicacion/entrante", peer.Reservaciones, body, replyTime, s.Reverse},
		{get, "/reservaciones/replicacion/estado", peer.Reservaciones, path, replyTime, s.Reverse},
		{post, aplicar, peer.Catalogos, snapshot, catalogueTime, s.Catalogues},
		{post, "/reservaciones/catalogo/comparar", peer.Catalogos, snapshot, catalogueTime, s.Catalogues},
		{get, "/reservaciones/catalogo/estado", peer.Catalogos, path, replyTime, s.Catalogues},
		{post, "/reservaciones/monitor/incidencias", peer.Monitor, body, replyTime, true},
	}
}
