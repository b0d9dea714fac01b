package desk

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/tests/rig"
)

func TestTheAgentRepeatsARefusalWhoseReplyWasLostAlthoughARoomIsNowFree(t *testing.T) {
	c := openClub(t)
	agent := c.workingAgent(rig.Day("01-05"))
	require.Zero(t, agent.Terminate(t))
	c.Stays(t, 50, rig.Day("03-14"))
	id := c.book("llave-uno", 1)

	gateway, err := url.Parse(c.AgentSettings["ESPEJO_URL"])
	require.NoError(t, err)
	var freed atomic.Bool
	lossy := httputil.NewSingleHostReverseProxy(gateway)
	lossy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	lossy.ModifyResponse = func(reply *http.Response) error {
		if strings.HasSuffix(reply.Request.URL.Path, "/veredicto") && !freed.Load() {
			return errors.New("lost")
		}
		return nil
	}
	proxy := httptest.NewServer(lossy)
	t.Cleanup(proxy.Close)
	c.AgentSettings["ESPEJO_URL"] = proxy.URL

	agent = c.StartAgent(t)
	c.await("SinCupo", marks)
	c.Tables.Exec(t, "UPDATE rsv_tipohabitacion SET tipoHabitacionCantidad = 60")
	c.await("60", "SELECT tipoHabitacionCantidad FROM rsv_tipohabitacion")
	freed.Store(true)
	rig.Await(t, "a verdict's reply", func() bool { return strings.Contains(agent.Log(t), `"msg":"answered"`) })
	assert.Equal(t, "Rechazado", c.DB.Row(t, "SELECT reservacionEstado FROM rsv_reservacion WHERE idReservacion = "+id))
	assert.Equal(t, "51", c.Tables.Row(t, "SELECT COUNT(*) FROM rsv_reservacion"))
}

func TestTheAgentMakesNoTwinOfABookingThatARestoredPortalHasAsItWas(t *testing.T) {
	c := openClub(t)
	id := c.replicatedBooking()

	// The backup is of when the booking waited in Error. The desk's edit goes before the agent next compares.
	c.DB.Script(t, `UPDATE rsv_replicacion SET replicacionEstado = 'Error';
		UPDATE rsv_reservacionhabitacionextra SET idReservacionHabitacionExtraPrivado = NULL;
		UPDATE rsv_reservacionhabitacion SET idReservacionHabitacionPrivado = NULL WHERE idReservacion = `+id+`;
		UPDATE rsv_reservacion SET idReservacionPrivado = NULL, reservacionVersionReplica = 0, reservacionEstado = 'Pendiente',
			reservacionMaestro = 'Portal' WHERE idReservacion = `+id)
	c.Tables.Exec(t, "UPDATE rsv_reservacionhabitacion SET adultos = 3")
	c.await("2", "SELECT COUNT(*) FROM rsv_reservacionhabitacion WHERE reservacionHabitacionNoAdultos = 3")
	assert.Equal(t, "2|"+id, c.DB.Row(t, "SELECT COUNT(*), MAX(idReservacion) FROM rsv_reservacion"))
	assert.Equal(t, "Replicado", c.DB.Row(t, marks))
}
