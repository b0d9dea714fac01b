package app_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/app/apptest"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/settings"
)

func TestThePoolsShareOutDBConexiones(t *testing.T) {
	for setting, want := range map[string][]int{"": {7, 3, 1}, "3": {1, 1, 1}, "7": {4, 2, 1}, "19": {13, 5, 1}} {
		var sizes []int
		service := apptest.Stub(peer.Reservaciones, func(service app.Service, pools *app.Pools) {
			for _, byDefault := range service.Pools {
				sizes = append(sizes, pools.Size(byDefault))
			}
		})
		service.Pools = []int{7, 3, 1}
		apptest.Start(t, settings.Source{{"DB_CONEXIONES": setting}}, nil, service)
		assert.Equal(t, want, sizes, "DB_CONEXIONES=%s", setting)
	}
}

func TestFewerConnectionsThanPoolsIsABadSetting(t *testing.T) {
	service := apptest.Stub(peer.Reservaciones, func() {})
	service.Pools = []int{7, 3, 1}
	assert.ErrorContains(t, app.CheckSettings(settings.Source{{"DB_CONEXIONES": "2"}}, []app.Service{service}), "DB_CONEXIONES must be 3 or more")
}
