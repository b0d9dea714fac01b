package probe_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/app/apptest"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/monitor/internal/probe"
)

func TestAURLThatLeadsToAnotherServiceIsNoSignOfHealth(t *testing.T) {
	url := "http://" + apptest.Start(t, nil, nil, apptest.Stub(peer.Reservaciones, func() {})).AwaitReady(t).Addr()
	peers := peer.NewDirectory(peer.Config{Secrets: []settings.Secret{apptest.Secret}, Reservaciones: url, Catalogos: url})

	state, err := probe.Service{Name: peer.Reservaciones, Peer: peers[peer.Reservaciones]}.Status(t.Context())
	require.NoError(t, err)
	require.True(t, state.Ready)
	_, err = probe.Service{Name: peer.Catalogos, Peer: peers[peer.Catalogos]}.Status(t.Context())
	require.ErrorContains(t, err, `its URL leads to "reservaciones"`)
}
