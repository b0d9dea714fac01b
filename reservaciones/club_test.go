package reservaciones_test

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/app/apptest"
	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/reservaciones"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

const patience, pause = apptest.Patience, 20 * time.Millisecond

// today is the evening of 20 December at the club, when it is already the 21st in UTC.
var today = time.Date(2027, time.December, 20, 21, 0, 0, 0, time.FixedZone("", -6*60*60))

// Room type 1 has three rooms, and prices for this year and the next. Type 3 is not on sale.
const sampleCatalogue = `
INSERT INTO rsv_tipohabitacion (idTipoHabitacion, tipoHabitacionAlias, tipoHabitacionCantidad, tipoHabitacionHotel, tipoHabitacionOrden, tipoHabitacionEstado)
VALUES (1, 'Cabaña', 3, 'Hotel 1', 'B', 'Activo'), (2, 'Suite', 40, 'Hotel 2', 'A', 'Activo'), (3, 'Palapa', 5, 'Hotel 1', NULL, 'Inactivo');
INSERT INTO rsv_paquete (idPaquete, paqueteAlias, paqueteFechaInicio, paqueteFechaFin, paqueteDiaInicio, paqueteDiasMinimo, paqueteDiasMaximo, paqueteEstado)
VALUES (12, 'Fin de año', '2027-12-27', '2028-01-05', NULL, 2, 5, 'Activo'), (13, 'Entre semana', NULL, NULL, 'L', NULL, NULL, 'Activo'),
	(14, 'Verano', NULL, NULL, NULL, NULL, NULL, 'Eliminado');
INSERT INTO rsv_extras (idExtra, extraAlias, extraEstado) VALUES (1, 'Cama extra', 'Activo'), (2, 'Cuna', 'Inactivo');
INSERT INTO rsv_tipohabitacionprecio (idTipoHabitacion, tipoHabitacionPrecioTipo, tipoHabitacionPrecioAnioAplicacion, tipoHabitacionPrecioImporte)
VALUES (1, 'Socio', 2026, 1), (1, 'Socio', NULL, 2), (1, 'Socio', 2027, 1000.10), (1, 'Socio', 2028, 1100.35), (1, 'Invitado', 2027, 1500),
	(2, 'Socio', 2027, 2000), (2, 'Socio', 2028, 2000), (3, 'Socio', 2027, 500);
INSERT INTO rsv_tipohabitacionpaquete (idTipoHabitacion, idPaquete, tipoHabitacionPaqueteAnioAplicacion, tipoHabitacionPaqueteImporte)
VALUES (1, 12, 2027, 800), (1, 12, 2028, 900), (3, 12, 2027, 300), (1, 13, 2027, 700);
INSERT INTO rsv_extraprecio (idExtra, extraPrecioTipo, extraPrecioAnioAplicacion, extraPrecioImporte) VALUES (1, 'Socio', 2027, 90), (1, 'Socio', 2028, 95.05)`

// total is the price of order(): two nights of one year and one of the next.
const total = "3100.55"

var salesTables = []string{
	portal.Reservations, portal.Rooms, portal.RoomPackages, portal.RoomExtras, portal.Marks,
	"espejo_intenciones", "espejo_ventas", "espejo_pagos", "espejo_referencias", "espejo_puntos", "espejo_saldos",
}

// doc is a JSON object as a caller writes it.
type doc map[string]any

func (d doc) with(changes doc) doc {
	merged := maps.Clone(d)
	maps.Copy(merged, changes)
	return merged
}

func room(changes doc) doc { return doc{"idTipoHabitacion": 1, "adultos": 2}.with(changes) }

func order(rooms ...doc) doc {
	if rooms == nil {
		rooms = []doc{room(nil)}
	}
	return doc{"membresiaNo": "1001", "llegada": "2027-12-30", "salida": "2028-01-02", "habitaciones": rooms}
}

// reply has the fields of every shape of reply that the tests look at.
type reply struct {
	Status int
	Body   string

	Progreso         struct{ Principal, Pago string }
	RequiereRevision bool
	Error            envelope.Error
	Datos            struct {
		IDReservacion                          int
		Estado, Importe                        string
		ReservacionNo                          *int
		Duplicado                              bool
		Pagado, PorDevolver, MembresiaNo       string
		ApartadaHasta, Beneficiario, Siguiente *string
		Pagos                                  []struct{ Tipo, Referencia, Importe, Fecha string }
		Saldo                                  json.Number
		Vencida                                bool
		Solicitud                              *struct {
			ID           int
			Tipo, Estado string
		}
		Reservaciones []struct{ IDReservacion int }
		Tipos         []struct{ IDTipoHabitacion, Disponibles int }
	}
	Data struct {
		Duplicado bool
		Tx, Saldo int
		Puntos    int `json:"puntos_otorgados"`
		Fan       struct{ ID, Correo string }
		Items     []struct{ IDReservacion int }
	}
}

// standing is "principal/pago estado", with a "!" if a person must look.
func (r reply) standing() string {
	text := strings.TrimSuffix(r.Progreso.Principal+"/"+r.Progreso.Pago, "/") + " " + r.Datos.Estado
	if r.RequiereRevision {
		text += "!"
	}
	return text
}

func (r reply) badFields() map[string]string {
	codes := map[string]string{}
	for _, field := range r.Error.Fields {
		codes[field.Path] = field.Code
	}
	return codes
}

// A club is the service on a database, as one integration calls it through the gateway.
type club struct {
	*apptest.App
	t           testing.TB
	db          *dbtest.Database
	clock       *clock.Manual
	integration string
	caller      peer.Caller
}

func start(t testing.TB, db *dbtest.Database, values map[string]string) *club {
	t.Helper()
	now := clock.NewManual(today)
	source := settings.Source{values, db.Settings, {"API_PAQUETE_PRECIO": "noche", "REPLICACION_INVERSA_HABILITADA": "true"}}
	return &club{apptest.Start(t, source, now, reservaciones.Service()).AwaitReady(t), t, db, now, "sitio", peer.Caller{Name: "sitio"}}
}

func withCatalogue(t testing.TB, db *dbtest.Database) *dbtest.Database {
	t.Helper()
	db.WithPortal(t).Script(t, sampleCatalogue)
	return db
}

// eachClub runs test on a club with sampleCatalogue, over each kind of database.
func eachClub(t *testing.T, test func(t *testing.T, c *club)) {
	t.Helper()
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, db *dbtest.Database) { test(t, start(t, withCatalogue(t, db), nil)) })
}

func (c *club) as(integration string) *club {
	other := *c
	other.integration = integration
	return &other
}

// with is the club as a key of some kind sees it.
func (c *club) with(caller peer.Caller) *club {
	other := *c
	other.caller, other.caller.Name = caller, cmp.Or(caller.Name, c.caller.Name)
	return &other
}

// call may run on any goroutine. A string body is sent as it is; with no body, it is a GET.
func (c *club) call(target, key string, body any) (r reply) {
	request := peer.Request{Method: http.MethodPost, Integration: c.integration, IdempotencyKey: key, Caller: c.caller}
	request.Path, request.Query, _ = strings.Cut(target, "?")
	if !strings.HasPrefix(target, "/") {
		request.Path = "/api/v1/" + request.Path
	}
	switch body := body.(type) {
	case nil:
		request.Method = http.MethodGet
	case string:
		request.Body = []byte(body)
	default:
		request.Body, _ = json.Marshal(body) // a doc of plain values
	}
	response, err := c.Peer(peer.Reservaciones).Do(c.t.Context(), request)
	if err = cmp.Or(err, json.Unmarshal(response.Body, &r)); err != nil {
		c.t.Errorf("%s: %v", target, err)
	}
	r.Status, r.Body = response.Status, string(response.Body)
	r.Error.Status = r.Status
	return r
}

func (c *club) book(body any) reply  { return c.call("reservaciones", rand.Text(), body) }
func (c *club) quote(body any) reply { return c.call("cotizaciones", "", body) }
func (c *club) read(id int) reply    { return c.call(fmt.Sprint("reservaciones/", id), "", nil) }
func (c *club) cancel(id int) reply {
	return c.call(fmt.Sprint("reservaciones/", id, "/cancelar"), "", "")
}

func (c *club) pay(id int, key, amount, state string) reply {
	return c.call(fmt.Sprint("reservaciones/", id, "/pago"), key, doc{"referencia": "ch_" + key, "importe": amount, "estado": state})
}

func (c *club) ok(r reply) reply {
	c.t.Helper()
	require.Equal(c.t, http.StatusOK, r.Status, r.Body)
	return r
}

func (c *club) booked(body any) int {
	c.t.Helper()
	return c.ok(c.book(body)).Datos.IDReservacion
}

// refuses requires that a call gets that row of the table of codes, and stores nothing.
func (c *club) refuses(want envelope.Error, call func() reply) reply {
	c.t.Helper()
	before := c.db.Dump(c.t, salesTables...)
	r := call()
	require.ErrorIs(c.t, r.Error, want, r.Body)
	require.Equal(c.t, before, c.db.Dump(c.t, salesTables...))
	return r
}

// free gives the availability of each room type.
func (c *club) free(arrival, departure string) map[int]int {
	c.t.Helper()
	free := map[int]int{}
	for _, each := range c.ok(c.call("disponibilidad?llegada="+arrival+"&salida="+departure, "", nil)).Datos.Tipos {
		free[each.IDTipoHabitacion] = each.Disponibles
	}
	return free
}

func (c *club) markOf(id int) string {
	return c.db.Row(c.t, "SELECT idReplicacion FROM rsv_replicacion WHERE idReservacion = ?", id)
}

// handOut polls as the front desk does.
func (c *club) handOut() { c.ok(c.call("/reservaciones/replicacion/pendientes", "", nil)) }

func (c *club) verdict(id int, word string) {
	c.t.Helper()
	c.ok(c.call("/reservaciones/replicacion/veredicto", "", doc{
		"idReplicacion": c.markOf(id), "idReservacion": id, "estado": word, "idReservacionRemoto": 500000 + id, "reservacionNoRemoto": 70000 + id,
	}))
}

// phpSale stores a reservation of one line by plain SQL, as the PHP portal does.
func (c *club) phpSale(roomType, rooms int, arrival, departure, state, roomState string) {
	c.t.Helper()
	c.db.Exec(c.t, `INSERT INTO rsv_reservacion (idMembresia, reservacionEstado, reservacionTipo, reservacionFechaLlegada, reservacionFechaSalida,
		reservacionImporte, reservacionNoHabitaciones) VALUES (2, ?, 'Socio', ?, ?, 1, ?)`, state, arrival, departure, rooms)
	c.db.Exec(c.t, `INSERT INTO rsv_reservacionhabitacion (idReservacion, idTipoHabitacion, reservacionHabitacionEstado, reservacionHabitacionTipo,
		reservacionHabitacionFechaLlegada, reservacionHabitacionFechaSalida, reservacionHabitacionNoAdultos, reservacionHabitacionNoMenores,
		reservacionHabitacionCantidad, reservacionHabitacionImporte) SELECT MAX(idReservacion), ?, ?, 'Socio', ?, ?, 2, 0, ?, 1 FROM rsv_reservacion`,
		roomType, roomState, arrival+" 15:00:00", departure+" 12:00:00", rooms)
}

func count(t testing.TB, db *dbtest.Database, table string) int {
	t.Helper()
	n, err := strconv.Atoi(db.Row(t, "SELECT COUNT(*) FROM "+table))
	require.NoError(t, err)
	return n
}

// atOnce makes n calls at the same moment.
func atOnce(n int, call func(i int) reply) []reply {
	replies, gate := make([]reply, n), make(chan struct{})
	var running sync.WaitGroup
	for i := range n {
		running.Go(func() {
			<-gate
			replies[i] = call(i)
		})
	}
	close(gate)
	running.Wait()
	return replies
}

// run runs one of the service's commands, and returns its exit code and all that it printed.
func run(t testing.TB, db *dbtest.Database, stdin string, args ...string) (code int, output string) {
	t.Helper()
	return runAt(t, db, nil, stdin, args...)
}

func runAt(t testing.TB, db *dbtest.Database, now clock.Clock, stdin string, args ...string) (code int, output string) {
	t.Helper()
	var printed strings.Builder
	env, root := &cli.Env{Source: settings.Source{db.Settings}, Clock: now}, &cobra.Command{Use: "espejo"}
	env.Bind(root)
	cli.Add(root, reservaciones.Commands(env)...)
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&printed)
	root.SetErr(&printed)
	return cli.Run(t.Context(), root, args), printed.String()
}
