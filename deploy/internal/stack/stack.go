// Package stack lists Espejo's services.
package stack

import (
	"github.com/espejo-replica/espejo/catalogos"
	"github.com/espejo-replica/espejo/gateway"
	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/monitor"
	"github.com/espejo-replica/espejo/reservaciones"
)

// Services gives all four in the order in which they start. They stop in reverse, so traffic
// ends first and the last incidents still have somewhere to go.
func Services() []app.Service {
	return []app.Service{monitor.Service(), catalogos.Service(), reservaciones.Service(), gateway.Service()}
}
