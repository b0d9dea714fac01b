package console_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/tests/rig"
)

func TestRulesAreSetOnACalendarAndARequestIsGranted(t *testing.T) {
	t.Parallel()
	c := startClub(t, rig.Together)
	id := c.book(t, "a")
	c.Post(t, rig.Veredicto, rig.Verdict(c.Get(t, rig.Pendientes), 0, 500123)).Require(t, http.StatusOK)
	march := fmt.Sprintf("/reglas?tipo=1&mes=%d-03", rig.Year)
	b := c.browse(t).signIn(adminPassword, "Luis")
	b.resize(phone)
	b.visit(march)
	assert.Contains(t, b.text("#noche-11"), "11 5 libres $3,100.10")
	assert.Contains(t, b.text("#noche-12"), "12 4 libres $3,100.10")

	b.fill("[name=regla]", "min-nights")
	b.fill("[name=numero]", "cuatro")
	b.follow("#nueva button")
	assert.Contains(t, b.text("main"), "El número debe ser un entero")
	b.visit(march)
	b.fill("[name=desde]", rig.Day("03-13"))
	b.fill("[name=hasta]", rig.Day("03-14"))
	b.followTwice("#nueva button")
	assert.Equal(t, "La regla 1 ya rige las ventas en línea.", b.text(outcome))
	assert.Equal(t, 2, b.count(".noche.mal"))
	assert.Contains(t, b.text("#noche-13"), "4 libres, 0 en venta $3,100.10 Cerrado")
	b.fits("reglas")
	assert.Equal(t, "SOLICITUD_NO_PERMITIDA", c.Book(t, c.key, "carrito-cerrado", rig.Booking(t)).Text("error.codigo"))

	c.tell(t, id, "solicitudes", rig.Doc{"tipo": "CAMBIAR", "llegada": rig.Day("03-19"), "salida": rig.Day("03-22")}).Require(t, http.StatusOK)
	b.signIn(receptionPassword, "Ana").visit(march)
	assert.Zero(t, b.count("#nueva, #reglas a"))
	assert.Equal(t, http.StatusForbidden, b.aside(http.MethodPost, "/reglas/1/quitar", "", b.cookie()))
	b.visit("/atender")
	assert.Contains(t, b.text(".tarea"), "costaría $9,270.00, y hay cupo")
	assert.Equal(t, "La solicitud quedó atendida.", b.decide(".tarea", "conceder", "haga el cambio en el sistema de recepción", "Quedó del 19 al 21"))
	assert.Equal(t, "ATENDIDA", c.API(t, c.key, http.MethodGet, "reservaciones/"+id, nil).Text("datos.solicitud.estado"))

	b.signIn(adminPassword, "Luis").visit(march)
	require.Equal(t, "La regla 1 ya no rige.", b.decide("#regla-1", "quitar", "Deja de regir", ""))
	c.book(t, "abierto")
}
