package reservaciones_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/peer"
)

// events gives a page as "tipo id member", and its cursor.
func (c *club) events(caller peer.Caller, query string) (events []string, cursor string) {
	c.t.Helper()
	response, err := c.Peer(peer.Reservaciones).Do(c.t.Context(), peer.Request{
		Method: http.MethodGet, Path: "/api/v1/eventos", Query: query, Integration: c.integration, Caller: caller,
	})
	require.NoError(c.t, err)
	require.Equal(c.t, http.StatusOK, response.Status, string(response.Body))
	var page struct {
		Datos struct {
			Cursor  string
			Eventos []struct {
				Tipo, MembresiaNo, Fecha string
				IDReservacion            int
			}
		}
	}
	require.NoError(c.t, json.Unmarshal(response.Body, &page))
	require.NotNil(c.t, page.Datos.Eventos)
	for _, e := range page.Datos.Eventos {
		require.Equal(c.t, "2027-12-20T21:00:00-06:00", e.Fecha)
		events = append(events, fmt.Sprint(e.Tipo, " ", e.IDReservacion, " ", e.MembresiaNo))
	}
	return events, page.Datos.Cursor
}

func TestAnIntegrationHearsOfItsOwnBookingsAndTheClubsSiteOfAll(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		c.as("agencia").booked(order())
		id := c.booked(order().with(doc{"membresiaNo": "1002"}))
		c.handOut()
		own, cursor := c.events(peer.Caller{}, "limite=1")
		require.Equal(t, []string{"vendida 2 1002"}, own)
		c.verdict(id, "OK")
		own, cursor = c.events(peer.Caller{}, "wait=25&despues="+cursor)
		require.Equal(t, []string{"entregada 2 1002", "veredicto 2 1002"}, own)
		own, _ = c.events(peer.Caller{}, "despues="+cursor)
		require.Empty(t, own)

		all, _ := c.events(peer.Caller{AllMembers: true}, "")
		require.Equal(t, []string{"vendida 1 1001", "vendida 2 1002", "entregada 1 1001", "entregada 2 1002", "veredicto 2 1002"}, all)
	})
}

func TestTheOwnerOfAReusedIDHearsNothingOfItsFormerReservation(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		c.ok(c.cancel(c.as("sitio").booked(order())))
		emptyPortal(t, c.db)
		c.as("agencia").booked(order().with(doc{"membresiaNo": "1002"}))
		heard, _ := c.as("agencia").events(peer.Caller{}, "")
		require.Equal(t, []string{"vendida 1 1002"}, heard)
		heard, _ = c.events(peer.Caller{}, "")
		require.Empty(t, heard)
	})
}

func TestABadQueryForEventsIsRefused(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		for _, query := range []string{"despues=abc", "despues=AAAAAAAAAAkAAAAAAAAACQ", "limite=0", "limite=x", "wait=-1", "wait=%zz"} {
			require.ErrorIs(t, c.call("eventos?"+query, "", nil).Error, envelope.ErrBadQuery, query)
		}
	})
}
