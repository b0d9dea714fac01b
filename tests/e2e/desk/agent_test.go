package desk

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

// club is a portal, and a front desk with the manual's example link.
type club struct {
	*rig.Deployment
	*rig.Desk
	t   *testing.T
	key rig.Key
}

func openClub(t *testing.T) *club {
	t.Helper()
	dbtest.Slow(t)
	t.Parallel()
	d := rig.Start(t, rig.Together, dbtest.SQLite(t).WithPortal(t), rig.Settings{"REPLICACION_MEMBRESIAS_HABILITADA": "true", "REPLICACION_LEASE": "2"})
	return &club{Deployment: d, Desk: rig.NewDesk(t, d, nil), t: t, key: d.Key(t, "sitio")}
}

func (c *club) await(want, query string) {
	c.t.Helper()
	rig.Await(c.t, query+" to give "+want, func() bool { return strings.Join(c.DB.Rows(c.t, query), ",") == want })
}

func (c *club) book(key string, rooms int) string {
	c.t.Helper()
	order := rig.Doc{
		"membresiaNo": "1001", "llegada": rig.Day("03-12"), "salida": rig.Day("03-15"), "notas": "'); DROP TABLE x; -- ñ",
		"habitaciones": []any{rig.Doc{"idTipoHabitacion": 1, "cantidad": rooms, "adultos": 2, "extras": []any{rig.Doc{"idExtra": 1}}}},
	}
	return c.Book(c.t, c.key, key, order).Require(c.t, http.StatusOK).Text("datos.idReservacion")
}

// workingAgent starts an agent, and waits until it has carried one stay to the portal, and so the rates.
func (c *club) workingAgent(arrival string) *rig.Process {
	c.t.Helper()
	agent := c.StartAgent(c.t)
	c.Stays(c.t, 1, arrival)
	c.await("1", standing)
	return agent
}

// replicatedBooking is one that a working agent has stored and sent back.
func (c *club) replicatedBooking() string {
	c.t.Helper()
	c.workingAgent(rig.Day("01-05"))
	id := c.book("llave-uno", 1)
	c.await("1", "SELECT reservacionVersionReplica FROM rsv_reservacion WHERE idReservacion = "+id)
	return id
}

func (c *club) awaitCause(code, cause string) {
	c.t.Helper()
	rig.Await(c.t, code+" "+cause, func() bool { return strings.Contains(fmt.Sprint(c.Incidents(c.t)), code+" "+cause) })
}

const (
	standing = "SELECT COUNT(*) FROM rsv_reservacion WHERE reservacionEstado = 'Reservado'"
	marks    = "SELECT replicacionEstado FROM rsv_replicacion ORDER BY idReplicacion"
)

func TestTheManualLeadsFromAnEmptyLinkToAConfirmedBooking(t *testing.T) {
	c := openClub(t)
	c.Stays(t, 2, rig.Day("05-01"))
	c.Stays(t, 1, "2019-05-01")
	manual, err := os.ReadFile(filepath.Join(rig.Root(t), "docs", "sender.md"))
	require.NoError(t, err)
	for _, step := range [][2]string{{"check", "The link is sound."}, {"--dry-run", "Reservations: 3 would be sent"}} {
		require.Contains(t, string(manual), "espejo agent "+step[0])
		assert.Contains(t, c.Agent(t, step[0]).OK(t), step[1])
	}
	assert.Equal(t, "3|0", c.Tables.Row(t, "SELECT COUNT(*) FROM rsv_reservacion")+"|"+c.DB.Row(t, standing), "neither left anything")

	agent := c.StartAgent(t)
	c.await("3", standing)
	id := c.book("llave-uno", 1)
	c.await("Reservado|1", "SELECT reservacionEstado, reservacionVersionReplica FROM rsv_reservacion WHERE idReservacion = "+id)
	assert.Equal(t, []string{"'); DROP TABLE x; -- ñ"}, c.Tables.Rows(t, "SELECT notas FROM rsv_reservacion WHERE folio = 70001"))
	assert.Equal(t, "4|1", c.DB.Row(t, "SELECT COUNT(*), (SELECT COUNT(*) FROM rsv_reservacionhabitacionextra) FROM rsv_reservacion"), "no twin")
	assert.Contains(t, c.Agent(t, "status").OK(t), "An agent is working")

	c.Tables.Script(t, "UPDATE rsv_reservacionhabitacion SET adultos = 3; DELETE FROM rsv_reservacion WHERE idReservacion IN (160001, 160003)")
	c.await("Cancelado,Reservado,Reservado", "SELECT reservacionEstado FROM rsv_reservacion WHERE idReservacionPrivado <= 160003 ORDER BY idReservacionPrivado")
	c.await("2", "SELECT COUNT(*) FROM rsv_reservacionhabitacion WHERE reservacionHabitacionNoAdultos = 3")
	assert.Zero(t, agent.Terminate(t))
	assert.Equal(t, 1, c.Agent(t, "status").Code)

	c.DB.Exec(t, "UPDATE rsv_reservacion SET reservacionNoHabitaciones = 9 WHERE idReservacionPrivado = 160002")
	require.Equal(t, 1, c.Run(t, "reservations", "drift").Code)
	c.StartAgent(t)
	c.await("1|3", "SELECT reservacionNoHabitaciones, reservacionVersionReplica FROM rsv_reservacion WHERE idReservacionPrivado = 160002")
	assert.Equal(t, "2", c.DB.Row(t, "SELECT reservacionVersionReplica FROM rsv_reservacion WHERE idReservacion = "+id), "a restart sends only what drifted")
}

func TestTheAgentDeclinesWhatTheDeskCannotTakeAndLeavesNoRow(t *testing.T) {
	c := openClub(t)
	agent := c.StartAgent(t)
	c.await("1001", "SELECT membresiaNo FROM wd_membresia WHERE membresiaNo = '1001'")
	c.await("1", "SELECT COUNT(*) FROM rsv_extraprecio")
	c.Stays(t, 1, rig.Day("01-05"))
	c.await("1", standing)
	require.Zero(t, agent.Terminate(t))
	c.Stays(t, 49, rig.Day("03-14"))
	c.book("llave-uno", 2)
	c.book("llave-dos", 1)
	c.StartAgent(t)
	c.await("SinCupo,Replicado", marks)

	c.Tables.Exec(t, "UPDATE rsv_tipohabitacion SET tipoHabitacionCantidad = 60")
	c.Tables.Exec(t, "UPDATE wd_membresia SET membresiaNo = 'antes' WHERE membresiaNo = '1001'")
	c.await("60", "SELECT tipoHabitacionCantidad FROM rsv_tipohabitacion")
	c.book("llave-tres", 1)
	c.await("SinCupo,Replicado,Error", marks)
	assert.Contains(t, c.Run(t, "outbox", "list").OK(t), "El socio no existe")
	assert.Equal(t, "51", c.Tables.Row(t, "SELECT COUNT(*) FROM rsv_reservacion"))
}

func TestABookingThatComesAgainGetsItsVerdictAndAnotherUnderItsIDDoesNot(t *testing.T) {
	c := openClub(t)
	id := c.replicatedBooking()
	c.DB.Exec(t, "UPDATE rsv_replicacion SET replicacionEstado = 'Pendiente'")
	c.await("Replicado", marks)
	c.DB.Script(t, "UPDATE rsv_reservacion SET reservacionImporte = 1 WHERE idReservacion = "+id+"; UPDATE rsv_replicacion SET replicacionEstado = 'Pendiente'")
	c.await("Error", marks)
	assert.Equal(t, "2", c.Tables.Row(t, "SELECT COUNT(*) FROM rsv_reservacion"))
}

func TestABrokenViewEmptiesNothingUntilAPersonConfirms(t *testing.T) {
	c := openClub(t)
	c.Stays(t, 25, rig.Day("05-01"))
	c.StartAgent(t)
	c.await("25", standing)
	c.Tables.Exec(t, "DELETE FROM rsv_reservacionhabitacion")
	c.awaitCause("E19", "bajas_masivas")
	const rooms = "SELECT COUNT(*) FROM rsv_reservacionhabitacion WHERE reservacionHabitacionEstado = 'Activo'"
	status := c.Agent(t, "status")
	assert.Equal(t, []any{1, 25, "25"}, []any{status.Code, strings.Count(status.Stdout, "would free its rooms"), c.DB.Row(t, rooms)})
	c.Agent(t, "confirm").OK(t)
	c.await("0", rooms)
	rig.Await(t, "E19 to resolve", func() bool { return c.AwaitIncident(t, "E19", "agente").State == "resuelta" })
}

func TestARestoredDeskWaitsAndReceptionHearsWhatWasUndone(t *testing.T) {
	c := openClub(t)
	c.Stays(t, 1, rig.Day("05-01"))
	agent := c.StartAgent(t)
	c.await("1", standing)
	c.Link.Script(t, "CREATE TABLE backup AS SELECT * FROM espejo_agente_reservaciones")
	c.Tables.Exec(t, "UPDATE rsv_reservacion SET estado = 'C'")
	c.Stays(t, 1, rig.Day("06-01"))
	c.await("Cancelado,Reservado", "SELECT reservacionEstado FROM rsv_reservacion ORDER BY idReservacionPrivado")
	agent.Terminate(t)
	c.Link.Script(t, "DELETE FROM espejo_agente_reservaciones; INSERT INTO espejo_agente_reservaciones SELECT * FROM backup")
	c.Tables.Script(t, "DELETE FROM rsv_reservacion WHERE idReservacion > 160001; UPDATE rsv_reservacion SET estado = 'R'; ALTER TABLE rsv_reservacion AUTO_INCREMENT = 1")
	c.book("llave-uno", 1)

	c.StartAgent(t)
	c.awaitCause("E19", "recepcion_restaurada")
	rig.Await(t, "status to say how far, and what the comparison found after that", func() bool {
		status := c.Agent(t, "status").Stdout
		return strings.Contains(status, "idReservacionPrivado 160002") && strings.Contains(status, "160001 would go back")
	})
	assert.Equal(t, "1|Pendiente", c.DB.Row(t, standing)+"|"+c.DB.Row(t, marks))
	assert.Contains(t, c.Agent(t, "confirm").OK(t), "Confirmed: 2")
	c.AwaitIncident(t, "E13", "160001")
	c.AwaitIncident(t, "E13", "160002")
	c.await("160001,160002,160003", "SELECT idReservacionPrivado FROM rsv_reservacion WHERE reservacionEstado = 'Reservado' ORDER BY 1")
}

func TestAStandbyTakesOverAndAStoppedAgentIsMissed(t *testing.T) {
	c := openClub(t)
	c.Stays(t, 1, rig.Day("05-01"))
	first := c.StartAgent(t)
	c.await("1", standing)
	second := c.StartAgent(t)
	first.Kill()
	c.Stays(t, 1, rig.Day("06-01"))
	c.await("2", standing)
	assert.Contains(t, second.Log(t), "standing by")
	second.Kill()
	c.awaitCause("E19", "agente_detenido")
	c.Agent(t, "retire").OK(t)
	rig.Await(t, "E19 to resolve", func() bool { return c.AwaitIncident(t, "E19", "agente").State == "resuelta" })
}

func TestCheckNamesEachMistake(t *testing.T) {
	c := openClub(t)
	for named, mistake := range map[string][2]string{
		"lacks the column fechaSalida": {"salida AS fechaSalida", "salida AS fechaSalid"},
		"has the parameter p_idExtras": {"p_idExtra", "p_idExtras"},
		"the procedure alta_paquete":   {"PROCEDURE alta_paquete", "PROCEDURE otra"},
		"a procedure commits":          {"SET huesped = LAST_INSERT_ID();", "SET huesped = LAST_INSERT_ID(); COMMIT;"},
		"reservacionHabitacionNoAdultos: \"2\" -> \"3\"": {
			"p_reservacionHabitacionNoAdultos,\n    p_reservacionHabitacionNoMenores,", "p_reservacionHabitacionNoMenores,\n    p_reservacionHabitacionNoAdultos,",
		},
	} {
		said := rig.NewDesk(t, c.Deployment, strings.NewReplacer(mistake[0], mistake[1])).Agent(t, "check")
		assert.Equal(t, 1, said.Code, named)
		assert.Contains(t, said.Stdout, named)
	}
	c.Stays(t, 1, rig.Day("05-01"))
	c.Tables.Script(t, "UPDATE rsv_reservacion SET estado = 'X'; ALTER TABLE rsv_folio ENGINE = MyISAM")
	said := c.Agent(t, "check").Stdout
	assert.Contains(t, said, "reservation 160001: reservacion.reservacionEstado")
	assert.Contains(t, said, "not transactional")
}

func TestANewMemberGoesBeforeTheirReservationAfterAnOutage(t *testing.T) {
	c := openClub(t)
	agent := c.workingAgent(rig.Day("05-01"))
	c.Stop(t)
	c.Tables.Script(t, "INSERT INTO wd_membresia (membresiaNo) VALUES ('2001'); SET @new = LAST_INSERT_ID();"+
		"INSERT INTO rsv_reservacion SELECT NULL, 9, @new, NULL, estado, tipo, llegada, salida, importe, 0, NULL FROM rsv_reservacion")
	rig.Await(t, "the members to fail", func() bool { return strings.Contains(agent.Log(t), `"causa":"membresias"`) })
	c.Start(t)
	c.await("2", standing)
	assert.NotContains(t, agent.Log(t), "membresia_no_localizada")
}

func TestStatusFailsUntilARestoredPortalHasItsStaysAgain(t *testing.T) {
	c := openClub(t)
	c.Stays(t, 3, rig.Day("05-01"))
	agent := c.StartAgent(t)
	c.await("3", standing)
	c.Agent(t, "status").OK(t)

	agent.Signal(syscall.SIGSTOP) // as if its next comparison were far off; it keeps its turn for some seconds
	defer agent.Signal(syscall.SIGCONT)
	c.DB.Exec(t, "UPDATE rsv_reservacion SET reservacionVersionReplica = 0 WHERE idReservacionPrivado <> 160001")
	status := c.Agent(t, "status")
	assert.Equal(t, 1, status.Code)
	assert.Contains(t, status.Stdout, "whose last version the portal lacks: 2")

	c.Stop(t)
	assert.Contains(t, c.Agent(t, "status").Stdout, "The portal cannot be compared")
}
