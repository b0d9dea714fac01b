package catalogos_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/catalogos"
	"github.com/espejo-replica/espejo/internal/app/apptest"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/settings"
)

func TestEveryBadSettingIsNamed(t *testing.T) {
	bad := map[string]string{
		"DB_CONNECTION": "oracle", "REPLICACION_CATALOGOS_LOCK_TIMEOUT": "0",
		"REPLICACION_CATALOGOS_HISTORIAL": "0", "REPLICACION_CATALOGOS_HOTELES": strings.Repeat("h", 51),
	}
	_, err := settings.Parse[catalogos.Config](settings.Source{bad})
	for name := range bad {
		assert.ErrorContains(t, err, name)
	}
}

func TestAloneAndSwitchedOffItHasNoRoutesAndMakesNoTables(t *testing.T) {
	db := dbtest.SQLite(t)
	off := map[string]string{"REPLICACION_CATALOGOS_HABILITADA": "false"}
	service := catalogos.Service()
	service.Switch = "" // as when it runs alone, where no switch leaves it out
	a := apptest.Start(t, settings.Source{off, db.Settings}, nil, service).AwaitReady(t)
	_, err := a.Peer(peer.Catalogos).Do(t.Context(), peer.Request{Method: http.MethodGet, Path: routes + "estado"})
	assert.ErrorIs(t, err, peer.ErrNotDelivered)
	tables, err := db.Tables(t.Context())
	require.NoError(t, err)
	assert.Empty(t, tables)
}
