package e2e

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/tests/rig"
)

// A provocation makes the real programs give one row of the table of codes. The row is spelt out here,
// apart from the table: status, dominio, codigo, categoria, recuperacion, reintentable, progreso.principal.
type provocation struct {
	row     string
	provoke func(*codesClub) rig.Reply
}

var doorCodes = []provocation{
	{"404 api API_NO_HABILITADA ESTADO NO_REINTENTAR false NO_GUARDADO", func(c *codesClub) rig.Reply {
		return c.another(rig.Settings{"API_HABILITADA": "false"}).API(c.t, c.key, "GET", "catalogo", nil)
	}},
	{"403 api PLAN_SIN_API ACCESO REVISION_HUMANA false NO_GUARDADO", func(c *codesClub) rig.Reply {
		key := c.Key(c.t, "morosa")
		c.Run(c.t, "integrations", "suspend", "morosa").OK(c.t)
		return c.another(nil).API(c.t, key, "GET", "ping", nil)
	}},
	{"401 api CREDENCIAL_FALTANTE ACCESO NO_REINTENTAR false NO_GUARDADO", func(c *codesClub) rig.Reply {
		return c.API(c.t, rig.Key{}, "GET", "ping", nil)
	}},
	{"401 api CREDENCIAL_INVALIDA ACCESO NO_REINTENTAR false NO_GUARDADO", func(c *codesClub) rig.Reply {
		return c.API(c.t, rig.Key{Key: c.key.Key + "x"}, "GET", "ping", nil)
	}},
	{"401 api CREDENCIAL_REVOCADA ACCESO NO_REINTENTAR false NO_GUARDADO", func(c *codesClub) rig.Reply {
		key := c.Key(c.t, "sitio")
		c.Run(c.t, "keys", "revoke", key.ID).OK(c.t)
		return c.another(nil).API(c.t, key, "GET", "ping", nil)
	}},
	{"403 api CLAVE_SECRETA_EN_NAVEGADOR ACCESO NO_REINTENTAR false NO_GUARDADO", func(c *codesClub) rig.Reply {
		return c.API(c.t, c.key, "GET", "catalogo", nil, "Origin", "https://club.example.com")
	}},
	{"403 api ORIGEN_NO_PERMITIDO ACCESO NO_REINTENTAR false NO_GUARDADO", func(c *codesClub) rig.Reply {
		return c.API(c.t, c.Key(c.t, "sitio", "--public", "--origin", "https://club.example.com"), "GET", "catalogo", nil, "Origin", "https://otro.example.com")
	}},
	{"403 api SCOPE_FALTANTE ACCESO NO_REINTENTAR false NO_GUARDADO", func(c *codesClub) rig.Reply {
		return c.API(c.t, c.Key(c.t, "caja", "--scopes", "tx"), "GET", "catalogo", nil)
	}},
	{"429 api LIMITE_USO ACCESO REINTENTAR_MISMA_INTENCION true NO_GUARDADO", func(c *codesClub) rig.Reply {
		strict := c.another(rig.Settings{"API_RATE_LIMIT": "1"})
		strict.API(c.t, c.key, "GET", "ping", nil).Require(c.t, 200)
		return strict.API(c.t, c.key, "GET", "ping", nil)
	}},
	{"400 api IDEMPOTENCY_KEY_FALTANTE ENTRADA CORREGIR_ENTRADA false NO_GUARDADO", func(c *codesClub) rig.Reply {
		return c.API(c.t, c.key, "POST", "reservaciones", rig.Booking(c.t))
	}},
	{"400 api IDEMPOTENCY_KEY_INVALIDA ENTRADA CORREGIR_ENTRADA false NO_GUARDADO", func(c *codesClub) rig.Reply {
		return c.Book(c.t, c.key, "corta", rig.Booking(c.t))
	}},
	{"400 api ENTRADA_INVALIDA ENTRADA CORREGIR_ENTRADA false NO_GUARDADO", func(c *codesClub) rig.Reply {
		return c.Book(c.t, c.key, rand.Text(), `{"llegada":`)
	}},
	{"404 api NO_ENCONTRADO ESTADO NO_REINTENTAR false NO_GUARDADO", func(c *codesClub) rig.Reply { return c.get("habitaciones") }},
	{"409 api SERVICIO_DERIVADO_WHATSAPP ESTADO NO_REINTENTAR false NO_GUARDADO", bookWith("habitaciones.0.idTipoHabitacion", 77)},
	{"400 api CONSULTA_RECHAZADA ENTRADA CORREGIR_ENTRADA false NO_GUARDADO", func(c *codesClub) rig.Reply { return c.get("disponibilidad?llegada=pronto") }},
	{"404 api CONSULTA_RECHAZADA ESTADO CORREGIR_ENTRADA false NO_GUARDADO", func(c *codesClub) rig.Reply {
		return c.get("disponibilidad?idTipoHabitacion=9&llegada=" + rig.Day("03-12") + "&salida=" + rig.Day("03-13"))
	}},
	{"500 api ERROR_TECNICO TECNICO REINTENTAR_MISMA_INTENCION true NO_GUARDADO", func(c *codesClub) rig.Reply {
		defer c.hide("espejo_ventas")()
		return c.Book(c.t, c.key, rand.Text(), rig.Booking(c.t))
	}},
	{"500 api ERROR_TECNICO TECNICO CONSULTAR_ESTADO true DESCONOCIDO", (*codesClub).killEngineMidSale},
}

var engineCodes = []provocation{
	{"400 compras ENTRADA_INVALIDA ENTRADA CORREGIR_ENTRADA false NO_GUARDADO", bookWith("habitaciones.0.adultos", 0)},
	{"400 compras SOLICITUD_NO_PERMITIDA ENTRADA CORREGIR_ENTRADA false NO_GUARDADO", bookWith("llegada", "2020-01-01")},
	{"404 compras CATALOGO_NO_DISPONIBLE ESTADO CORREGIR_ENTRADA false NO_GUARDADO", bookWith("habitaciones.0.idPaquete", 9)},
	{"400 compras CATALOGO_NO_DISPONIBLE ENTRADA CORREGIR_ENTRADA false NO_GUARDADO", func(c *codesClub) rig.Reply {
		c.DB.Exec(c.t, "INSERT INTO rsv_extras (idExtra, extraAlias, extraEstado) VALUES (2, 'Cuna', 'Inactivo')")
		return bookWith("habitaciones.0.extras.0.idExtra", 2)(c)
	}},
	{"400 compras DESCUENTO_NO_APLICABLE ENTRADA CORREGIR_ENTRADA false NO_GUARDADO", bookWith("salida", rig.Day("03-13"))},
	{"409 compras HORARIO_NO_DISPONIBLE ESTADO RELEER_Y_CONFIRMAR false NO_GUARDADO", bookWith("habitaciones.0.cantidad", 20)},
	{"409 compras IMPORTE_NO_CORRESPONDE ESTADO RELEER_Y_CONFIRMAR false NO_GUARDADO", bookWith("importeEsperado", "9269.99")},
	{"409 compras CONFIGURACION_INCOMPLETA ESTADO REVISION_HUMANA false NO_GUARDADO", bookWith("tipo", "Invitado")},
	{"404 compras NO_ENCONTRADO IDENTIDAD NO_REINTENTAR false NO_GUARDADO", bookWith("membresiaNo", "9999")},
	{"403 compras SIN_ACCESO IDENTIDAD NO_REINTENTAR false NO_GUARDADO", func(c *codesClub) rig.Reply {
		c.DB.Exec(c.t, "UPDATE wd_membresia SET membresiaEstado = 'Inactivo' WHERE membresiaNo = '1020'")
		return bookWith("membresiaNo", "1020")(c)
	}},
	{"404 compras NO_ENCONTRADO ESTADO NO_REINTENTAR false NO_GUARDADO", func(c *codesClub) rig.Reply { return c.get("reservaciones/999") }},
	{"409 compras ESTADO_CAMBIO ESTADO RELEER_Y_CONFIRMAR false GUARDADO", func(c *codesClub) rig.Reply {
		id := c.booked(rand.Text())
		c.Get(c.t, rig.Pendientes).Require(c.t, 200)
		return c.cancel(id)
	}},
	{"409 compras OPERACION_NO_PERMITIDA ESTADO NO_REINTENTAR false GUARDADO", func(c *codesClub) rig.Reply {
		id := c.booked(rand.Text())
		c.pay(id, "9270.00").Require(c.t, 200)
		return c.pay(id, "9270.00")
	}},
	{"409 compras PAGO_NO_VERIFICADO PROVEEDOR REVISION_HUMANA false GUARDADO", func(c *codesClub) rig.Reply { return c.pay(c.booked(rand.Text()), "927.00") }},
	{"409 compras CONFLICTO_INTENCION ESTADO REVISION_HUMANA false NO_GUARDADO", func(c *codesClub) rig.Reply {
		c.booked("llave-usada")
		return c.Book(c.t, c.key, "llave-usada", rig.Booking(c.t))
	}},
	{"409 compras DATOS_INCONSISTENTES ESTADO REVISION_HUMANA false NO_GUARDADO", func(c *codesClub) rig.Reply {
		id := c.booked("llave-huerfana")
		c.DB.Script(c.t, "SET foreign_key_checks = 0; DELETE FROM rsv_reservacion WHERE idReservacion = "+id)
		return c.Book(c.t, c.key, "llave-huerfana", rig.Booking(c.t).Set("pagoEnLinea", true))
	}},
	{"409 compras COMPRA_GUARDADA_REVISAR ESTADO CONSULTAR_ESTADO false GUARDADO", func(c *codesClub) rig.Reply {
		id := c.booked(rand.Text())
		restore := c.hide("rsv_reservacionhabitacionextra") // cancelling does not touch it, and reading back does
		reply := c.cancel(id)
		restore()
		assert.Equal(c.t, "Cancelado", c.get("reservaciones/"+id).Text("datos.estado"))
		return reply
	}},
	{"409 compras AGENDA_OCUPADA ESTADO REINTENTAR_MISMA_INTENCION true NO_GUARDADO", func(c *codesClub) rig.Reply {
		defer c.DB.Hold(c.t, "SELECT 1 FROM rsv_tipohabitacion FOR UPDATE")()
		return c.Book(c.t, c.key, rand.Text(), rig.Booking(c.t))
	}},
}

func TestEveryCodeIsProvokedByItsCause(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	d := rig.Start(t, rig.Apart, dbtest.MySQL(t).WithPortal(t), rig.Settings{"API_TIPOS_WHATSAPP": "77"})
	d.Post(t, rig.Aplicar, rig.Catalogue(t).Set("catalogos.tipoHabitacion.0.tipoHabitacionCantidad", 19).Rehash(t)).Require(t, 200)
	key := d.Key(t, "sitio")
	manual, err := os.ReadFile(filepath.Join(rig.Root(t), "docs", "api-reference.md"))
	require.NoError(t, err)

	var provoked, defined []string
	for _, each := range append(engineCodes, doorCodes...) {
		t.Run(strings.Join(strings.Fields(each.row)[:3], " "), func(t *testing.T) {
			r := each.provoke(&codesClub{d, t, key})
			assert.Equal(t, each.row, fmt.Sprint(r.Status, " ", strings.Join([]string{
				r.Text("error.dominio"), r.Text("error.codigo"), r.Text("error.categoria"), r.Text("error.recuperacion"),
				r.Text("error.reintentable"), r.Text("progreso.principal"),
			}, " ")), r.Body)
			moneyWaits := r.Text("progreso.pago") == "EN_REVISION"
			assert.Equal(t, strings.Contains(each.row, "REVISION_HUMANA") || moneyWaits, r.Get("requiereRevision"))
			assert.Equal(t, strings.Contains(each.row, "ENTRADA_INVALIDA"), r.Len("error.campos") > 0)
			if r.Status >= 500 {
				assert.Equal(t, r.Header.Get("X-Request-Id"), r.Text("error.referenciaDiagnostico"))
			}
		})
		provoked = append(provoked, each.row[:strings.LastIndex(each.row, " ")])
	}
	for _, row := range envelope.Table() {
		defined = append(defined, fmt.Sprintf("%d %s %s %s %s %t", row.Status, row.Domain, row.Code, row.Category, row.Recovery, row.Retryable))
		assert.Regexp(t, fmt.Sprintf("(?m)^\\|[^|]*`%s`[^|]*\\|[^|]*%d[^|]*\\|.*`%s` \\|$", row.Code, row.Status, row.Recovery), string(manual))
	}
	assert.ElementsMatch(t, defined, provoked)

	for _, code := range []string{"CONFIGURACION_INCOMPLETA", "PAGO_NO_VERIFICADO", "CONFLICTO_INTENCION", "DATOS_INCONSISTENTES"} {
		rig.Await(t, "E7 for "+code, func() bool { return strings.Contains(fmt.Sprint(d.Incidents(t)), "E7 "+code) })
	}
}

type codesClub struct {
	*rig.Deployment
	t   *testing.T
	key rig.Key
}

func bookWith(path string, value any) func(*codesClub) rig.Reply {
	return func(c *codesClub) rig.Reply {
		return c.Book(c.t, c.key, rand.Text(), rig.Booking(c.t).Set(path, value))
	}
}

func (c *codesClub) get(route string) rig.Reply { return c.API(c.t, c.key, "GET", route, nil) }

func (c *codesClub) booked(idempotencyKey string) (id string) {
	return c.Book(c.t, c.key, idempotencyKey, rig.Booking(c.t).Set("pagoEnLinea", true)).Require(c.t, 200).Text("datos.idReservacion")
}

func (c *codesClub) cancel(id string) rig.Reply {
	return c.API(c.t, c.key, "POST", "reservaciones/"+id+"/cancelar", nil)
}

func (c *codesClub) pay(id, amount string) rig.Reply {
	payment := rig.Doc{"referencia": rand.Text(), "importe": amount, "estado": "CONFIRMADO"}
	return c.API(c.t, c.key, "POST", "reservaciones/"+id+"/pago", payment, "Idempotency-Key", rand.Text())
}

// another starts a second gateway, which has no key in its cache.
func (c *codesClub) another(changes rig.Settings) rig.Client {
	gateway := rig.NewProcess(c.t, rig.Gateway, c.Settings.With(changes))
	gateway.Start(c.t)
	return rig.Client{URL: gateway.URL()}
}

func (c *codesClub) hide(table string) (restore func()) {
	c.DB.Script(c.t, "RENAME TABLE "+table+" TO oculta")
	return func() { c.DB.Script(c.t, "RENAME TABLE oculta TO "+table) }
}

// killEngineMidSale kills reservaciones while a sale waits for its room type. The retry then books once.
func (c *codesClub) killEngineMidSale() rig.Reply {
	release := c.DB.Hold(c.t, "SELECT 1 FROM rsv_tipohabitacion FOR UPDATE")
	request := c.Request(c.t, http.MethodPost, "/api/v1/reservaciones", rig.Booking(c.t))
	request.Header.Set("Authorization", "Bearer "+c.key.Key)
	request.Header.Set("Idempotency-Key", "llave-cortada")
	replies := make(chan rig.Reply, 1)
	go func() {
		reply, err := rig.Try(request)
		assert.NoError(c.t, err)
		replies <- reply
	}()
	rig.Await(c.t, "the sale to wait", func() bool { return saleIsWaiting(c.t, c.DB) })
	engine := c.Process(rig.Reservaciones)
	engine.Kill()
	reply := <-replies
	release()
	engine.Start(c.t)
	assert.Equal(c.t, "false", c.Book(c.t, c.key, "llave-cortada", rig.Booking(c.t)).Require(c.t, 200).Text("datos.duplicado"))
	return reply
}
