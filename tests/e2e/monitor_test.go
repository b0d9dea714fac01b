package e2e

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

// startMailing starts a deployment that has a catalogue and mails its incidents.
func startMailing(t *testing.T, layout rig.Layout, db *dbtest.Database, settings ...rig.Settings) (*rig.Deployment, *rig.Mailbox) {
	t.Helper()
	mailbox := rig.NewMailbox(t)
	d := rig.Start(t, layout, db.WithPortal(t), mailbox.Settings().With(settings...))
	d.Post(t, rig.Aplicar, rig.Catalogue(t)).Require(t, http.StatusOK)
	return d, mailbox
}

func ofNoMember(t *testing.T, privateID int) rig.Doc {
	t.Helper()
	return rig.Reservation(t).Set("idReservacionPrivado", privateID).Set("reservacion.membresiaNo", "9999")
}

// keepEditing sends one reservation's versions until stop, which requires that the portal took every one.
func keepEditing(t *testing.T, d *rig.Deployment) (stop func()) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	var sender sync.WaitGroup
	snapshot, version := rig.Reservation(t), 0
	sender.Go(func() {
		for ticks := time.Tick(50 * time.Millisecond); version == 0 || ctx.Err() == nil; <-ticks {
			version++
			snapshot.Set("replicaVersion", version).Set("reservacionHashReplica", fmt.Sprintf("%064x", version))
			reply, err := rig.Try(d.Signed(t, http.MethodPost, rig.Entrante, snapshot))
			if !assert.NoError(t, err) || !assert.Equal(t, http.StatusOK, reply.Status, "version %d", version) {
				return
			}
		}
	})
	t.Cleanup(sender.Wait)
	return func() {
		cancel()
		sender.Wait()
		require.Equal(t, strconv.Itoa(version), d.DB.Row(t, "SELECT reservacionVersionReplica FROM rsv_reservacion"))
	}
}

func TestReservationsOutliveCatalogos(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	d, mailbox := startMailing(t, rig.Apart, dbtest.MySQL(t))
	stop := keepEditing(t, d)

	d.Process(rig.Catalogos).Kill()
	mailbox.Await(t, `\] E10 .*\(catalogos\)`)
	d.Process(rig.Catalogos).Start(t)
	mailbox.Await(t, `Resuelto: E10 `, "catalogos")
	stop()

	require.Equal(t, "resuelta", d.AwaitIncident(t, "E10", "catalogos").State)
}

func TestReservationsAndTheirIncidentsOutliveTheMonitor(t *testing.T) {
	t.Parallel()
	d, mailbox := startMailing(t, rig.Apart, dbtest.MySQL(t))
	stop := keepEditing(t, d)

	d.Process(rig.Monitor).Kill()
	for _, id := range []int{600001, 600002, 600001} {
		d.Post(t, rig.Entrante, ofNoMember(t, id)).Require(t, http.StatusUnprocessableEntity)
	}
	d.Process(rig.Monitor).Start(t)
	mailbox.Await(t, `\bR4\b`, "600001")
	mailbox.Await(t, `\bR4\b`, "600002")
	stop()

	rig.Await(t, "the repeat to be counted", func() bool { return d.AwaitIncident(t, "R4", "600001").Times == 2 })
}

func TestUnsentMailOutlivesItsServerAndTheMonitor(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	rig.Each(t, func(t *testing.T, layout rig.Layout) {
		d, mailbox := startMailing(t, layout, dbtest.SQLite(t))
		mailbox.Stop()
		for i := range 3 {
			d.Post(t, rig.Entrante, ofNoMember(t, 600001+i)).Require(t, http.StatusUnprocessableEntity)
			rig.Await(t, "a mail to be queued", func() bool { return len(d.DB.Rows(t, "SELECT id FROM espejo_avisos")) == i+1 })
		}
		// This one is only stored: its mail is not yet written.
		d.Post(t, rig.Incidencias, rig.Doc{"codigo": "R2", "sujeto": 600004}).Require(t, http.StatusAccepted)
		d.Process(rig.Monitor).Kill()
		d.Process(rig.Monitor).Start(t)
		mailbox.Start(t)

		for id := 600001; id <= 600004; id++ {
			mailbox.Await(t, strconv.Itoa(id))
		}
		rig.Await(t, "an empty queue", func() bool { return len(d.DB.Rows(t, "SELECT id FROM espejo_avisos")) == 0 })
		require.Len(t, mailbox.Mails(), 4)
	})
}

func TestTheWatchdogsAreMailedAndResolved(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	rig.Each(t, func(t *testing.T, layout rig.Layout) {
		d, mailbox := startMailing(t, layout, dbtest.MySQL(t))
		d.Book(t, d.Key(t, "sitio"), "reserva-0001", rig.Booking(t)).Require(t, http.StatusOK)
		d.DB.Exec(t, "UPDATE rsv_replicacion SET replicacionFechaAlta = "+d.DB.NowPlus(-11*time.Minute))
		d.DB.Exec(t, "UPDATE espejo_sondeo SET ultimo = ?", time.Now().Add(-11*time.Minute).Unix())
		d.DB.Exec(t, "UPDATE rsv_tipohabitacion SET tipoHabitacionCantidad = 50")
		for code, text := range map[string]string{"E8": "en_espera", "E9": "sin_sondeo", "R18": "espejo catalog repair"} {
			mailbox.Await(t, `\b`+code+`\b`, text)
		}

		pending := d.Get(t, rig.Pendientes).Require(t, http.StatusOK)
		d.Post(t, rig.Veredicto, rig.Verdict(pending, 0, 700001)).Require(t, http.StatusOK)
		d.Post(t, rig.Aplicar, rig.Catalogue(t).Set("reparar", true)).Require(t, http.StatusOK)
		for _, code := range []string{"E8", "E9", "R18"} {
			mailbox.Await(t, `Resuelto:.* `+code+`\b`)
			require.Equal(t, "resuelta", d.AwaitIncident(t, code, "").State)
		}
	})
}

func TestTheMonitorMailsThatItsDatabaseIsDown(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	server := dbtest.OwnServer(t)
	d, mailbox := startMailing(t, rig.Together, server.Database(t))
	server.Kill()
	require.Equal(t, rig.Operator, mailbox.Await(t, `\] E10 .*\(monitor\)`, "base de datos").To)
	require.NoError(t, server.Start())
	mailbox.Await(t, `Resuelto: E10 `, "base_de_datos")
	require.Equal(t, "resuelta", d.AwaitIncident(t, "E10", "monitor").State)
}

func TestAFloodOfBadRequestsGivesAFewMails(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	const flood, callers, firstID, gather = 10_000, 4, 1_000_000, 10 * time.Second
	d, mailbox := startMailing(t, rig.Apart, dbtest.MySQL(t), rig.Settings{"REPLICACION_MONITOREO_ESPERA": "10"})
	stop, began := keepEditing(t, d), time.Now()

	// Not rig.HTTP, which would spend a port on each request.
	client := http.Client{Timeout: rig.Patience, Transport: &http.Transport{MaxIdleConnsPerHost: callers}}
	defer client.CloseIdleConnections()
	var (
		sent    atomic.Int64
		senders sync.WaitGroup
	)
	for range callers {
		senders.Go(func() {
			for n := sent.Add(1); n <= flood; n = sent.Add(1) {
				reply, err := client.Do(d.Signed(t, http.MethodPost, rig.Entrante, rig.Doc{"idReservacionPrivado": firstID + n}))
				if !assert.NoError(t, err) {
					return
				}
				_, _ = io.Copy(io.Discard, reply.Body)
				reply.Body.Close()
				if !assert.Equal(t, http.StatusUnprocessableEntity, reply.StatusCode) {
					return
				}
			}
		})
	}
	senders.Wait()
	lasted := time.Since(began)
	stop()

	named, counted := regexp.MustCompile(`(?m)^\* \d{7} `), regexp.MustCompile(`(?m)^\* Y (\d+) más`)
	rig.Await(t, "every refusal to be named or counted", func() bool {
		told := 0
		for _, mail := range mailbox.Mails() {
			subjects := len(named.FindAllString(mail.Text, -1))
			require.LessOrEqual(t, subjects, 100)
			told += subjects
			if rest := counted.FindStringSubmatch(mail.Text); rest != nil {
				more, _ := strconv.Atoi(rest[1])
				told += more
			}
		}
		return told == flood
	})
	require.LessOrEqual(t, len(mailbox.Mails()), int(time.Since(began)/gather), "at most one mail for each wait")
	require.Len(t, slices.DeleteFunc(d.Incidents(t), func(each rig.Incident) bool { return each.Code != "E1" }), flood)
	for _, service := range []string{rig.Monitor, rig.Reservaciones} {
		peak := d.Process(service).PeakMemory(t)
		t.Logf("%s peaked at %d MiB", service, peak>>20)
		require.Less(t, peak, int64(256<<20), service)
	}
	t.Logf("%d requests in %s gave %d mails", flood, lasted, len(mailbox.Mails()))
}
