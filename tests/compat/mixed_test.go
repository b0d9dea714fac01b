package compat

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/smtptest"
	"github.com/espejo-replica/espejo/tests/rig"
)

const (
	askForResend = "Vuelva a enviar la reservación"
	askToUpgrade = "aún no ofrece esto"
)

// mix is a club whose four services are not all of one version.
type mix struct {
	club
	mailbox *rig.Mailbox
}

// upgraded tells whether all of some services are today's.
func (m mix) upgraded(services ...string) bool {
	return !slices.ContainsFunc(services, func(service string) bool { return m.Process(service).Version != rig.Today })
}

func TestEachServiceWorksBesideThreeOfTheOtherVersion(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	for _, odd := range []string{rig.Gateway, rig.Reservaciones, rig.Catalogos, rig.Monitor} {
		for own, others := range map[rig.Version]rig.Version{rig.Today: rig.Released, rig.Released: rig.Today} {
			t.Run(fmt.Sprint(odd, " ", own), func(t *testing.T) {
				t.Parallel()
				mailbox := rig.NewMailbox(t)
				d := rig.New(t, rig.Apart, dbtest.MySQL(t).WithPortal(t), mailbox.Settings())
				d.Install(others)
				d.Process(odd).Version = own
				d.Version = rig.Released // its commands migrate nothing that the services would not
				monitor := d.Process(rig.Monitor)
				monitor.Settings = monitor.Settings.With(consoleSettings(t))
				m := mix{openClub(t, d), mailbox}

				booking := m.checkReleasedFunctions(t)
				m.checkNewRoutes(t, booking)
				m.checkNewFields(t)
				m.checkMail(t)
				m.checkConsole(t)
				d.Stop(t)
				for _, alarm := range d.Incidents(t) {
					assert.NotContains(t, []string{"E11", "E14", "R18"}, alarm.Code, alarm)
				}
			})
		}
	}
}

// checkReleasedFunctions returns a booking that the front desk has, and that was paid after that.
func (m mix) checkReleasedFunctions(t *testing.T) string {
	t.Helper()
	catalogue := repriced(t, "3700.00")
	m.Post(t, rig.Comparar, catalogue).Require(t, http.StatusOK)
	m.Post(t, rig.Aplicar, catalogue).Require(t, http.StatusOK)
	assert.Equal(t, "sin_cambios", m.Post(t, rig.Aplicar, catalogue).Text("motivo"))
	assert.Equal(t, catalogue.Text("hash"), m.Get(t, rig.CatalogueEstado).Text("hashVivo"))
	m.Post(t, rig.Entrante, rig.Reservation(t)).Require(t, http.StatusOK)
	assert.Equal(t, "3", m.Get(t, rig.Estado+"?ids=500123").Text("data.items.0.reservacionVersionReplica"))

	for _, route := range []string{"ping", "catalogo", "disponibilidad?llegada=" + rig.Day("03-12") + "&salida=" + rig.Day("03-15")} {
		m.get(t, route).Require(t, http.StatusOK)
	}
	assert.Equal(t, total, m.post(t, "cotizaciones", rig.Booking(t)).Text("datos.importe"))
	kept, regretted := m.book(t), m.book(t)
	assert.Equal(t, "Cancelado", m.cancel(t, regretted).Text("datos.estado"))
	m.confirm(t, kept)
	m.pay(t, kept, total, "CONFIRMADO").Require(t, http.StatusOK)
	assert.Equal(t, "Reservado CONFIRMADO", texts(m.get(t, "reservaciones/"+kept), "datos.estado", "progreso.pago"))
	assert.Equal(t, "true", m.send(t, m.orders[kept]).Text("datos.duplicado"))
	m.post(t, "fan/resolve", `{"fan": "1001"}`).Require(t, http.StatusOK)
	assert.Equal(t, "300", m.post(t, "tx", refundedSale).Text("data.saldo"))
	return kept
}

func (m mix) checkNewRoutes(t *testing.T, booking string) {
	t.Helper()
	members := rig.CreateKey(t, m.Settings, "sitio", "--scopes", "socios")
	for name, reply := range map[string]rig.Reply{
		"calendar": m.get(t, "calendario?desde="+rig.Day("03-01")+"&hasta="+rig.Day("04-01")),
		"list":     m.get(t, "reservaciones?membresiaNo=1001"),
		"events":   m.get(t, "eventos?wait=0"),
		"points":   m.API(t, members, http.MethodGet, "puntos?membresiaNo=1001", nil),
		"refund":   m.post(t, "tx/devolucion", wholeRefund),
		"request":  askToCancel(t, m.Deployment, m.key, booking),
	} {
		switch {
		case m.upgraded(rig.Gateway, rig.Reservaciones):
			assert.Equal(t, http.StatusOK, reply.Status, "%s: %s", name, reply.Body)
		case m.upgraded(rig.Gateway):
			assertAsksToUpgrade(t, reply)
		default:
			assert.Equal(t, "NO_ENCONTRADO La ruta no existe.", texts(reply, "error.codigo", "error.mensaje"), name)
		}
	}
}

func assertAsksToUpgrade(t *testing.T, reply rig.Reply) {
	t.Helper()
	assert.Equal(t, "ERROR_TECNICO NO_GUARDADO", texts(reply, "error.codigo", "progreso.principal"), reply.Body)
	assert.Contains(t, reply.Text("error.mensaje"), "reservaciones "+askToUpgrade)
}

// checkNewFields has nothing to ask where both services are the released ones, which ignore these fields.
func (m mix) checkNewFields(t *testing.T) {
	t.Helper()
	named := rig.Booking(t).Set("beneficiario", "Ana")
	switch {
	case m.upgraded(rig.Reservaciones):
		held := m.bookAs(t, hold(t))
		m.confirm(t)
		m.pay(t, held, total, "CONFIRMADO").Require(t, http.StatusOK)
		m.confirm(t, held)
		assert.Equal(t, "Ana", m.send(t, named).Text("datos.beneficiario"))
	case m.upgraded(rig.Gateway):
		assertAsksToUpgrade(t, m.send(t, hold(t)))
		assertAsksToUpgrade(t, m.send(t, named))
		m.confirm(t)
	}
}

func (m mix) checkMail(t *testing.T) {
	t.Helper()
	m.Post(t, rig.Entrante, ofUnknownMember(t))
	m.Post(t, rig.Incidencias, `{"codigo": "R21", "mensaje": "Un aviso de recepción."}`).Require(t, http.StatusAccepted)
	m.mailbox.Await(t, "R21", "Un aviso de recepción.")
	step := askForResend
	if m.upgraded(rig.Monitor, rig.Reservaciones) {
		step = "No hace falta enviarla otra vez"
	}
	assert.Contains(t, m.mailbox.Await(t, "R4", "9999").Text, step)

	newCodes := map[string]string{}
	if m.upgraded(rig.Reservaciones) {
		newCodes["E17"] = "Se confirmó el pago en línea"
	}
	if m.upgraded(rig.Gateway, rig.Reservaciones) {
		newCodes["E16"] = "cancelar"
	}
	for code, words := range newCodes {
		m.awaitMail(t, rig.Operator, code, words)
		if m.upgraded(rig.Monitor) {
			m.awaitMail(t, rig.FrontDesk, code, words)
		}
	}

	m.DB.Exec(t, "UPDATE wd_membresia SET membresiaNo = '9999' WHERE membresiaNo = '1020'")
	if step == askForResend {
		m.Post(t, rig.Entrante, ofUnknownMember(t)).Require(t, http.StatusOK)
	}
	m.mailbox.Await(t, "Resuelto: .*R4")
}

func (m mix) awaitMail(t *testing.T, to, code, words string) {
	t.Helper()
	rig.Await(t, "a mail to "+to+" about "+code, func() bool {
		return slices.ContainsFunc(m.mailbox.Mails(), func(mail smtptest.Mail) bool {
			return mail.To == to && strings.Contains(mail.Subject, code) && strings.Contains(mail.Text, words)
		})
	})
}

func (m mix) checkConsole(t *testing.T) {
	t.Helper()
	staff := enter(t, m.Process(rig.Monitor).Settings)
	first := staff.open(t, "/").Require(t, http.StatusOK)
	assert.NotContains(t, first.Body, "no responde")
	assert.Contains(t, staff.open(t, "/incidencias").Require(t, http.StatusOK).Body, "R21")
	if !m.upgraded(rig.Monitor) {
		return
	}
	assert.Equal(t, !m.upgraded(rig.Reservaciones), strings.Contains(first.Body, "reservaciones "+askToUpgrade), "the week's traffic")
	for path, service := range map[string]string{
		"/reservaciones?q=70412": rig.Reservaciones, "/reservaciones/portal/1": rig.Reservaciones, "/atender": rig.Reservaciones,
		"/tarifas": rig.Catalogos, "/tarifas/historial": rig.Catalogos, "/tarifas/deriva": rig.Catalogos,
	} {
		if page := staff.open(t, path); m.upgraded(service) {
			assert.Equal(t, http.StatusOK, page.Status, path)
			assert.NotContains(t, page.Body, askToUpgrade, path)
		} else {
			assert.Contains(t, page.Body, service+" "+askToUpgrade, path)
		}
	}
}
