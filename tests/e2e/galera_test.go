package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

// clusterRounds is how often each race is run. Unguarded, most of them go wrong.
const clusterRounds = 15

// cluster is a salesPair with one process on each node.
type cluster struct {
	salesPair
	mailbox *rig.Mailbox
}

func TestOneEspejoOnEachNodeOfAGaleraCluster(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	first, second := dbtest.Galera(t)
	for name, test := range map[string]func(*testing.T, cluster){
		"the last room is sold once":                 lastRoomIsSoldOnce,
		"an Idempotency-Key books once":              keyBooksOnce,
		"a mark is leased once":                      markIsLeasedOnce,
		"catalogue applies do not interleave":        appliesDoNotInterleave,
		"a verdict and a cancellation take turns":    verdictAgainstCancellation,
		"a till sale counts once":                    tillSaleCountsOnce,
		"a notice is mailed once":                    noticeIsMailedOnce,
		"a payment is in the item or mailed as late": paymentAgainstPoll,
	} {
		t.Run(name, func(t *testing.T) {
			c := cluster{salesPair{db: first.Database(t).WithPortal(t)}, rig.NewMailbox(t)}
			for i, db := range []*dbtest.Database{c.db, c.db.On(t, second)} {
				c.copies[i] = rig.Start(t, rig.Together, db, c.mailbox.Settings(), rig.Settings{dbtest.StateFolder: "", "API_RATE_LIMIT": "100000"})
				if i == 0 {
					c.key = c.copies[0].Key(t, "sitio")
				}
			}
			c.copies[0].Post(t, rig.Aplicar, tariff(t, 0, 1)).Require(t, http.StatusOK)
			test(t, c)
			assert.Empty(t, c.db.Rows(t, "SELECT codigo, mensaje FROM espejo_incidencias WHERE codigo IN ('E11', 'E14')"))
		})
	}
}

// nightOf books the only room of a night that no other number takes.
func nightOf(number int) rig.Doc {
	return rig.Doc{
		"membresiaNo": "1001", "llegada": rig.Day(fmt.Sprintf("03-%02d", number+1)), "salida": rig.Day(fmt.Sprintf("03-%02d", number+2)),
		"habitaciones": []rig.Doc{{"idTipoHabitacion": 1, "adultos": 2}},
	}
}

// desk is a signed call with the sender's retries. It may run on any goroutine.
func (c cluster) desk(t *testing.T, number int, method, target string, body any) (reply rig.Reply) {
	for tries := 0; tries == 0 || tries < 5 && (reply.Status == http.StatusServiceUnavailable || reply.Text("motivo") == "contencion"); tries++ {
		var err error
		reply, err = rig.Try(c.copies[number%2].Signed(t, method, target, body))
		assert.NoError(t, err)
	}
	return reply
}

func lastRoomIsSoldOnce(t *testing.T, c cluster) {
	for round := range clusterRounds {
		assert.Equal(t, map[string]int{"Pendiente": 1, "HORARIO_NO_DISPONIBLE": 1}, tallyAtOnce(2, func(i int) string {
			reply := c.insist(t, i, "reservaciones", fmt.Sprint("ultima-", round, "-", i), nightOf(round))
			return reply.Text("datos.estado") + reply.Text("error.codigo")
		}))
	}
}

func keyBooksOnce(t *testing.T, c cluster) {
	for round := range clusterRounds {
		assert.Equal(t, map[string]int{"false": 1, "true": 3}, tallyAtOnce(4, func(i int) string {
			reply := c.insist(t, i, "reservaciones", fmt.Sprint("una-llave-", round), nightOf(round))
			return reply.Text("datos.duplicado") + reply.Text("error.codigo")
		}))
	}
	assert.Equal(t, fmt.Sprintf("%d|%[1]d", clusterRounds), c.db.Row(t, bookingsAndMarks))
}

func markIsLeasedOnce(t *testing.T, c cluster) {
	for round := range clusterRounds {
		id := c.insist(t, round, "reservaciones", fmt.Sprint("entrega-", round), nightOf(round)).Require(t, http.StatusOK).Text("datos.idReservacion")
		assert.Equal(t, map[string]int{"200:" + id: 1, "200:": 3}, tallyAtOnce(4, func(i int) string {
			reply := c.desk(t, i, http.MethodGet, rig.Pendientes, nil)
			return fmt.Sprint(reply.Status, ":", reply.Text("data.items.0.idReservacion"))
		}))
	}
	assert.Equal(t, "1", c.db.Row(t, "SELECT DISTINCT replicacionIntentos FROM rsv_replicacion"))
}

// Each rival changes a row that the other leaves alone, so only the seal can make them conflict.
func appliesDoNotInterleave(t *testing.T, c cluster) {
	for round := range clusterRounds {
		c.copies[0].Post(t, rig.Aplicar, tariff(t, 0, 1).Set("forzar", true)).Require(t, http.StatusOK)
		var rivals []rig.Doc
		for i := range 2 {
			rivals = append(rivals, tariff(t, 0, 1).Set(fmt.Sprintf("catalogos.tipoHabitacion.%d.tipoHabitacionCantidad", i), 2+round).Rehash(t))
		}
		assert.Equal(t, map[string]int{"true": 2}, tallyAtOnce(2, func(i int) string {
			return c.desk(t, i, http.MethodPost, rig.Aplicar, rivals[i]).Text("aplicado")
		}))
		live := c.copies[round%2].Get(t, rig.CatalogueEstado).Require(t, http.StatusOK).Text("hashVivo")
		assert.Contains(t, []string{rivals[0].Text("hash"), rivals[1].Text("hash")}, live)
		assert.Equal(t, live, c.db.Row(t, "SELECT catalogoReplicacionEstadoHash FROM rsv_catalogoreplicacionestado"))
	}
}

// A booking in Error may be cancelled, and the front desk may still accept it. If both are told yes, a person must hear of it.
func verdictAgainstCancellation(t *testing.T, c cluster) {
	var revived []string
	for round := range clusterRounds {
		id := c.insist(t, round, "reservaciones", fmt.Sprint("disputa-", round), nightOf(round)).Require(t, http.StatusOK).Text("datos.idReservacion")
		pending := c.desk(t, round, http.MethodGet, rig.Pendientes, nil)
		c.desk(t, round, http.MethodPost, rig.Veredicto, rig.Verdict(pending, 0, 1+round).Set("estado", "ERROR")).Require(t, http.StatusOK)
		outcomes := tallyAtOnce(2, func(i int) string {
			if i == round%2 {
				return fmt.Sprint("verdict ", c.desk(t, i, http.MethodPost, rig.Veredicto, rig.Verdict(pending, 0, 1+round)).Status)
			}
			return "cancel " + c.insist(t, i, "reservaciones/"+id+"/cancelar", "", rig.Doc{}).Text("error.codigo")
		})
		require.Equal(t, 1, outcomes["verdict 200"], outcomes)
		require.Equal(t, 1, outcomes["cancel "]+outcomes["cancel OPERACION_NO_PERMITIDA"], outcomes)
		if outcomes["cancel "] == 1 {
			revived = append(revived, pending.Text("data.items.0.idReplicacion"))
		}
		assert.Equal(t, "Reservado|Replicado",
			c.db.Row(t, "SELECT reservacionEstado, replicacionEstado FROM rsv_reservacion JOIN rsv_replicacion USING (idReservacion) WHERE idReservacion = ?", id))
	}
	for _, mark := range revived {
		c.copies[0].AwaitIncident(t, "E7", mark)
	}
}

func paymentAgainstPoll(t *testing.T, c cluster) {
	late := 0
	for round := range clusterRounds {
		sale := c.insist(t, round, "reservaciones", fmt.Sprint("en-linea-", round), nightOf(round).Set("pagoEnLinea", true)).Require(t, http.StatusOK)
		payment := rig.Doc{"referencia": fmt.Sprint("ref-", round), "importe": sale.Text("datos.importe"), "estado": "CONFIRMADO"}
		outcomes := tallyAtOnce(2, func(i int) string {
			if i == round%2 {
				return c.desk(t, i, http.MethodGet, rig.Pendientes, nil).Text("data.items.0.pago.estado")
			}
			return fmt.Sprint(c.insist(t, i, "reservaciones/"+sale.Text("datos.idReservacion")+"/pago", fmt.Sprint("pago-numero-", round), payment).Status)
		})
		require.Equal(t, 1, outcomes["200"], outcomes)
		if outcomes[""] == 1 { // the poll passed over the locked mark
			outcomes[c.desk(t, round, http.MethodGet, rig.Pendientes, nil).Text("data.items.0.pago.estado")]++
		}
		require.Equal(t, 1, outcomes["PENDIENTE"]+outcomes["CONFIRMADO"], outcomes)
		late += outcomes["PENDIENTE"]
	}
	rig.Await(t, "an E17 for each payment that its item lacked", func() bool {
		return len(c.db.Rows(t, "SELECT id FROM espejo_incidencias WHERE codigo = 'E17'")) == late
	})
}

func tillSaleCountsOnce(t *testing.T, c cluster) {
	for round := range clusterRounds {
		// Two sales of one member, each sent to both nodes.
		assert.Equal(t, map[string]int{"100": 2, "0": 2}, tallyAtOnce(4, func(i int) string {
			reply := c.insist(t, i, "tx", "", rig.Doc{"id_externo": fmt.Sprint("T-", round, "-", i/2), "fan": "1001", "importe": "100.00"})
			return reply.Text("data.puntos_otorgados") + reply.Text("error.codigo")
		}))
	}
	assert.Equal(t, fmt.Sprintf("%d|%[1]d", 200*clusterRounds), c.db.Row(t, "SELECT SUM(puntos), (SELECT saldo FROM espejo_saldos) FROM espejo_puntos"))
}

func noticeIsMailedOnce(t *testing.T, c cluster) {
	const notices = 4
	for round := range notices {
		report := rig.Doc{"codigo": "R1", "causa": "prueba", "sujeto": fmt.Sprint(round), "mensaje": fmt.Sprintf("Aviso-%d.", round)}
		assert.Equal(t, map[string]int{"202": 2}, tallyAtOnce(2, func(i int) string {
			return fmt.Sprint(c.desk(t, i, http.MethodPost, rig.Incidencias, report).Status)
		}))
		c.mailbox.Await(t, "R1", report.Text("mensaje"))
	}
	rig.Await(t, "the queue to empty", func() bool { return c.db.Row(t, "SELECT COUNT(*) FROM espejo_avisos") == "0" })
	for _, d := range c.copies {
		d.Stop(t)
	}
	mailed := 0
	for _, mail := range c.mailbox.Mails() {
		if strings.Contains(mail.Subject, "R1") {
			mailed++
		}
	}
	assert.Equal(t, notices, mailed)
	assert.Equal(t, "2", c.db.Row(t, "SELECT DISTINCT veces FROM espejo_incidencias WHERE codigo = 'R1'"))
}
