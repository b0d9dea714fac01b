package console_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/tests/rig"
)

func TestReceptionSignsInAndOpensAReservation(t *testing.T) {
	t.Parallel()
	s := startQuickSite(t, rig.Together)
	s.sendCatalogue(t)
	s.Post(t, rig.Entrante, rig.Reservation(t)).Require(t, http.StatusOK)
	b := s.browse(t).signIn(receptionPassword, "")
	b.searchFor("70412")
	require.Equal(t, "Folio 70412 Reservada", b.text("h1"))
}
