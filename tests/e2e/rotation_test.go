package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

const nextSecret = "the-secret-that-replaces-the-first-one"

// Two copies share the database, and the sender uses one while the other restarts.
func TestRotatingTheFrontDesksSecret(t *testing.T) {
	t.Parallel()
	portal, book := dbtest.MySQL(t).WithPortal(t), deskBook{}
	first, second := rig.Start(t, rig.Together, portal), rig.Start(t, rig.Together, portal)
	key := first.Key(t, "sitio")
	use := func(d *rig.Deployment) { exerciseEveryRoute(t, d, key, book, len(book)+1) }
	restartInTurn := func(secrets string) {
		for _, pair := range [][2]*rig.Deployment{{first, second}, {second, first}} {
			pair[0].Stop(t)
			use(pair[1])
			pair[0].Restart(t, rig.Settings{"REPLICACION_SECRETO": secrets})
			use(pair[0])
		}
	}

	restartInTurn(nextSecret + "," + rig.Secret)
	first.Secret, second.Secret = nextSecret, nextSecret
	restartInTurn(nextSecret)

	book.requireMirrored(t, first)
	for _, d := range []*rig.Deployment{first, second} {
		log := d.Process(rig.Gateway).Log(t)
		assert.NotContains(t, log, "firma_invalida")
		assert.NotContains(t, log, nextSecret)
		rig.Client{URL: d.URL, Secret: rig.Secret}.Get(t, rig.Pendientes).Require(t, http.StatusUnauthorized)
	}
}

// Every service both signs and checks this one, so all must know the new secret before any signs with it.
func TestRotatingTheInternalSecret(t *testing.T) {
	t.Parallel()
	d, book := rig.Start(t, rig.Apart, dbtest.MySQL(t).WithPortal(t)), deskBook{}
	key, services := d.Key(t, "sitio"), []string{rig.Gateway, rig.Reservaciones, rig.Catalogos, rig.Monitor}

	for _, secrets := range []string{rig.InternalSecret + "," + nextSecret, nextSecret + "," + rig.InternalSecret, nextSecret} {
		for _, service := range services {
			d.Process(service).Restart(t, rig.Settings{"GATEWAY_SECRETO_INTERNO": secrets})
			exerciseEveryRoute(t, d, key, book, len(book)+1)
		}
	}

	book.requireMirrored(t, d)
	for _, service := range services {
		assert.NotContains(t, d.Process(service).Log(t), "firma_invalida", service)
	}
	d.Process(rig.Gateway).Restart(t, rig.Settings{"GATEWAY_SECRETO_INTERNO": rig.InternalSecret})
	d.Get(t, rig.Pendientes).Require(t, http.StatusServiceUnavailable)
}
