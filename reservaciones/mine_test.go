package reservaciones_test

import (
	"crypto/rand"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
)

// listed follows a list's pages, and gives the ids.
func (c *club) listed(query string) (ids []int) {
	c.t.Helper()
	for after := new(""); after != nil; {
		page := c.ok(c.call("reservaciones?"+query+"&despues="+*after, "", nil)).Datos
		for _, each := range page.Reservaciones {
			ids = append(ids, each.IDReservacion)
		}
		after = page.Siguiente
	}
	return ids
}

func (c *club) clubsSite() *club { return c.as("club").with(peer.Caller{AllMembers: true}) }

func (c *club) askAbout(id int, key string, body doc) reply {
	return c.call(fmt.Sprint("reservaciones/", id, "/solicitudes"), key, body)
}

func TestAPartnerListsItsOwnAndTheClubsSiteAll(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		stay := func(arrival string) doc {
			return paidOnline.with(doc{"membresiaNo": "1002", "llegada": arrival, "salida": "2028-03-09", "habitaciones": []doc{room(doc{"idTipoHabitacion": 2})}})
		}
		for _, arrival := range []string{"2028-03-05", "2028-03-07", "2028-03-05"} {
			c.booked(stay(arrival))
		}
		c.as("otra").booked(stay("2028-03-06"))
		c.phpSale(1, 1, "2028-03-05", "2028-03-06", "Reservado", "Activo")
		c.booked(order())
		c.db.Exec(t, "UPDATE wd_membresia SET membresiaEstado = 'Inactivo'")

		site := c.clubsSite()
		for _, limit := range []string{"", "1", "3", "201"} {
			assert.Equal(t, []int{2, 3, 1}, c.listed("membresiaNo=1002&limite="+limit))
			assert.Equal(t, []int{2, 4, 5, 3, 1}, site.listed("membresiaNo=1002&limite="+limit))
		}
		assert.JSONEq(t, `{"reservaciones": [`+datos(t, c.read(6))+`], "siguiente": null}`, datos(t, c.call("reservaciones?membresiaNo=1001&limite=1", "", nil)))
		assert.JSONEq(t, `{"reservaciones": [], "siguiente": null}`, datos(t, c.call("reservaciones?membresiaNo=1003", "", nil)))
		assert.Equal(t, []string{"CONFIRMADO Reservado", "1002"}, []string{site.read(5).standing(), site.read(5).Datos.MembresiaNo})
		c.refuses(envelope.ErrNoBooking, func() reply { return site.cancel(1) })
		c.refuses(envelope.ErrNoBooking, func() reply { return site.report(1, "ch_1", "8000", "CONFIRMADO") })

		require.ErrorIs(t, c.call("reservaciones?membresiaNo=4242", "", nil).Error, envelope.ErrNoMember)
		for _, query := range []string{"", "membresiaNo=%zz", "membresiaNo=1002&limite=0", "membresiaNo=1002&limite=x", "membresiaNo=1002&despues=7"} {
			assert.ErrorIs(t, c.call("reservaciones?"+query, "", nil).Error, envelope.ErrBadQuery, query)
		}
	})
}

func TestARoomShowsAllOfItsPackages(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		id := c.booked(order(room(doc{"idPaquete": 12})))
		c.db.Exec(t, `INSERT INTO rsv_reservacionhabitacionpaquete (idReservacionHabitacion, idPaquete, fechaLlegada, fechaSalida, importeHabitacionPaquete,
			reservacionHabitacionPaqueteEstado) VALUES (1, 13, '2028-01-01 15:00:00', '2028-01-02 12:00:00', 7, 'Activo'),
			(1, 14, '2028-01-01 15:00:00', '2028-01-02 12:00:00', 8, 'Cancelado')`)
		assert.Contains(t, c.read(id).Body, `"idPaquete":13,"paquetes":[{"idPaquete":12,"alias":"Fin de año","llegada":"2027-12-30","salida":"2028-01-02","importe":"2500.00"},`+
			`{"idPaquete":13,"alias":"Entre semana","llegada":"2028-01-01","salida":"2028-01-02","importe":"7.00"}]`)
	})
}

func TestARequestIsPassedOnOnceAndChangesNothing(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		id, cancel := c.booked(order()), doc{"tipo": "CANCELAR"}
		change := func(arrival, departure string) doc {
			return doc{"tipo": "CAMBIAR", "llegada": arrival, "salida": departure}
		}
		c.verdict(id, "OK")
		c.refuses(envelope.ErrNoBooking, func() reply { return c.as("otra").askAbout(id, rand.Text(), cancel) })
		c.refuses(envelope.ErrNoBooking, func() reply { return c.clubsSite().askAbout(9, rand.Text(), cancel) })
		c.refuses(envelope.ErrNotAllowed, func() reply { return c.askAbout(id, rand.Text(), change("2027-12-19", "2027-12-22")) })
		assert.Len(t, c.refuses(envelope.ErrInvalid, func() reply { return c.askAbout(id, rand.Text(), doc{"tipo": "CAMBIAR"}) }).badFields(), 2)

		before := c.db.Dump(t, "rsv_reservacion", "rsv_reservacionhabitacion", "rsv_replicacion")
		for _, repeat := range []bool{false, true} {
			r := c.ok(c.askAbout(id, "llave-uno", cancel)).Datos
			assert.Equal(t, []any{repeat, 1, "CANCELAR", "ABIERTA"}, []any{r.Duplicado, r.Solicitud.ID, r.Solicitud.Tipo, r.Solicitud.Estado})
		}
		assert.Equal(t, 1, c.Raised(incident.MemberRequest))
		c.refuses(envelope.ErrKeyReused, func() reply { return c.askAbout(id, "llave-uno", change("2028-01-01", "2028-01-03")) })

		c.clock.Advance(11 * 24 * time.Hour) // the guest is in
		for _, repeat := range []bool{false, true} {
			assert.Equal(t, repeat, c.ok(c.clubsSite().askAbout(id, "llave-uno", change("2027-12-30", "2028-01-03"))).Datos.Duplicado)
		}
		assert.Equal(t, "CAMBIAR", c.read(id).Datos.Solicitud.Tipo)
		assert.Equal(t, before, c.db.Dump(t, "rsv_reservacion", "rsv_reservacionhabitacion", "rsv_replicacion"))

		c.db.Exec(t, "UPDATE rsv_reservacion SET reservacionEstado = 'Cancelado'")
		c.refuses(envelope.ErrStateChanged, func() reply { return c.askAbout(id, rand.Text(), cancel) })
	})
}
