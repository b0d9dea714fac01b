package compat

import (
	"fmt"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/tests/rig"
)

// total is that of each booking that a club makes.
const total = "9270.00"

// club is the site and the front desk of a deployment that has the sample catalogue.
type club struct {
	*rig.Deployment
	key rig.Key
	// orders has the body of each booking, by its id. Its Idempotency-Key follows from its arrival.
	orders map[string]rig.Doc
}

func openClub(t *testing.T, d *rig.Deployment) club {
	t.Helper()
	d.Start(t)
	d.Post(t, rig.Aplicar, rig.Catalogue(t)).Require(t, http.StatusOK)
	return club{d, d.Key(t, "sitio"), map[string]rig.Doc{}}
}

// book makes a booking that is paid online, on nights of its own, and returns its id.
func (c club) book(t *testing.T) string {
	t.Helper()
	return c.bookAs(t, rig.Booking(t).Set("pagoEnLinea", true))
}

func (c club) bookAs(t *testing.T, order rig.Doc) string {
	t.Helper()
	arrival := time.Date(rig.Year, time.April, 1+3*len(c.orders), 0, 0, 0, 0, time.UTC)
	order.Set("llegada", arrival.Format(time.DateOnly)).Set("salida", arrival.AddDate(0, 0, 3).Format(time.DateOnly))
	id := c.send(t, order).Require(t, http.StatusOK).Text("datos.idReservacion")
	c.orders[id] = order
	return id
}

func (c club) send(t *testing.T, order rig.Doc) rig.Reply {
	t.Helper()
	return c.Book(t, c.key, "reserva-"+order.Text("llegada"), order)
}

func (c club) pay(t *testing.T, id, amount, state string) rig.Reply {
	t.Helper()
	reference := fmt.Sprintf("cobro-%s-%s", id, amount)
	payment := rig.Doc{"referencia": reference, "importe": amount, "estado": state}
	return c.API(t, c.key, http.MethodPost, "reservaciones/"+id+"/pago", payment, "Idempotency-Key", reference+state)
}

func (c club) get(t *testing.T, route string) rig.Reply {
	t.Helper()
	return c.API(t, c.key, http.MethodGet, route, nil)
}

func (c club) post(t *testing.T, route string, body any) rig.Reply {
	t.Helper()
	return c.API(t, c.key, http.MethodPost, route, body)
}

func (c club) cancel(t *testing.T, id string) rig.Reply {
	t.Helper()
	return c.post(t, "reservaciones/"+id+"/cancelar", nil)
}

// confirm has the front desk take what is on offer, which must be exactly these bookings.
func (c club) confirm(t *testing.T, ids ...string) {
	t.Helper()
	pending := c.Get(t, rig.Pendientes).Require(t, http.StatusOK)
	require.Equal(t, ids, column(pending.Doc, "data.items", "idReservacion"))
	for i, id := range ids {
		number, _ := strconv.Atoi(id)
		c.Post(t, rig.Veredicto, rig.Verdict(pending, i, 900000+number)).Require(t, http.StatusOK)
	}
}

// column gives one field of each object in a list.
func column(doc rig.Doc, list, field string) (values []string) {
	for i := range doc.Len(list) {
		values = append(values, doc.Text(fmt.Sprintf("%s.%d.%s", list, i, field)))
	}
	return values
}

// story gives the kinds of entry in the history of a reservation of the portal.
func (c club) story(t *testing.T, id string) []string {
	t.Helper()
	shown, err := rig.ParseDoc([]byte(c.Run(t, "reservations", "show", "--portal", id, "--json").OK(t)))
	require.NoError(t, err)
	return column(shown, "historial", "tipo")
}

// alarms gives the code, cause and count of every incident, the resolved ones too.
func (c club) alarms(t *testing.T) (all []string) {
	t.Helper()
	for _, each := range c.Incidents(t) {
		all = append(all, fmt.Sprint(each.Code, " ", each.Cause, " ", each.Times))
	}
	return all
}

func (c club) switchTo(t *testing.T, version rig.Version) {
	t.Helper()
	c.Install(version)
	c.Restart(t, nil)
}

func repriced(t *testing.T, price string) rig.Doc {
	t.Helper()
	return rig.Catalogue(t).Set("catalogos.tipoHabitacionPrecio.0.tipoHabitacionPrecioImporte", price).Rehash(t)
}

func ofUnknownMember(t *testing.T) rig.Doc {
	t.Helper()
	return rig.Reservation(t).Set("idReservacionPrivado", 700).Set("reservacion.membresiaNo", "9999")
}
