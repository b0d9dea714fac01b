package e2e

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/canonicalizer"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

const (
	memoryLimit    = 512_000_000 // resident, of any one process
	catalogueLimit = 32 << 20
	bodyLimit      = 1 << 20
	apiLimit       = 64 << 10
)

// withinMemory runs a case on a new Espejo in each layout, one at a time, and logs the highest peak among its
// processes. SQLite is the harder case: its memory is Espejo's.
func withinMemory(t *testing.T, work func(*testing.T, *rig.Deployment)) {
	t.Helper()
	t.Parallel()
	for _, layout := range []rig.Layout{rig.Together, rig.Apart} {
		t.Run(string(layout), func(t *testing.T) {
			// On a busy machine one of the largest catalogues may wait long for another.
			d := rig.Start(t, layout, dbtest.SQLite(t).WithPortal(t), rig.Settings{"REPLICACION_CATALOGOS_LOCK_TIMEOUT": "60"})
			d.Post(t, rig.Aplicar, rig.Catalogue(t)).Require(t, 200)
			work(t, d)
			var peak int64
			for _, service := range []string{rig.Gateway, rig.Reservaciones, rig.Catalogos, rig.Monitor} {
				peak = max(peak, d.Process(service).PeakMemory(t))
			}
			t.Logf("peak resident memory: %d MB", peak/1e6)
			assert.Less(t, peak, int64(memoryLimit))
		})
	}
}

func paddedTo(t *testing.T, size int, body any) []byte {
	t.Helper()
	encoded := rig.Encode(t, body)
	require.LessOrEqual(t, len(encoded), size)
	return append(encoded, bytes.Repeat([]byte(" "), size-len(encoded))...)
}

// filledTo repeats the middle of a body until it has that size.
func filledTo(t *testing.T, size int, start, middle, end string) []byte {
	t.Helper()
	return paddedTo(t, size, start+strings.Repeat(middle, (size-len(start)-len(end))/len(middle))+end)
}

// sendAtOnce gives a function that waits for the replies. A request that gets none has status 0.
func sendAtOnce(requests ...*http.Request) func() []rig.Reply {
	replies := make([]rig.Reply, len(requests))
	var sending sync.WaitGroup
	for i, request := range requests {
		sending.Go(func() { replies[i], _ = rig.Try(request) })
	}
	return func() []rig.Reply {
		sending.Wait()
		return replies
	}
}

// sendPart writes a request's headers and so many bytes of its body, and leaves the connection open.
func sendPart(t *testing.T, request *http.Request, bodyBytes int64) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", request.Host)
	require.NoError(t, err)
	t.Cleanup(func() { conn.Close() })
	require.NoError(t, conn.SetDeadline(time.Now().Add(rig.Patience)))
	var text bytes.Buffer
	fmt.Fprintf(&text, "%s %s HTTP/1.1\r\nHost: portal\r\nContent-Length: %d\r\n", request.Method, request.URL.RequestURI(), request.ContentLength)
	require.NoError(t, request.Header.Write(&text))
	text.WriteString("\r\n")
	_, err = io.CopyN(&text, resent(request).Body, bodyBytes)
	require.NoError(t, err)
	_, err = conn.Write(text.Bytes())
	require.NoError(t, err)
	return conn
}

func replyOn(t *testing.T, conn net.Conn) (status int, body rig.Doc) {
	t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	body, err = rig.ParseDoc(text)
	require.NoError(t, err)
	return response.StatusCode, body
}

// resent is a request that shares another's signature and bytes. It is a stream, which the OpenAPI check does not parse.
func resent(request *http.Request) *http.Request {
	again := request.Clone(request.Context())
	again.Body, _ = request.GetBody() // it is in memory
	again.GetBody = nil
	return again
}

func resentTimes(n int, request *http.Request) (requests []*http.Request) {
	for range n {
		requests = append(requests, resent(request))
	}
	return requests
}

// largestCatalogue fills the limit with extras, whose rows are the shortest, so it has the most rows that fit.
func largestCatalogue(t *testing.T) (body []byte, rows int) {
	t.Helper()
	const first = 100_000
	row := func(id int) string { return fmt.Sprintf(`{"idExtra":%d,"extraAlias":"x","extraEstado":"Activo"},`, id) }
	sample := string(rig.Encode(t, rig.Catalogue(t)))
	rows = (catalogueLimit - len(sample)) / len(row(first))
	var list strings.Builder
	for id := range rows {
		list.WriteString(row(first + id))
	}
	body = paddedTo(t, catalogueLimit, strings.Replace(sample, `"extra":[`, `"extra":[`+list.String(), 1))
	snapshot, err := canonicalizer.Parse(body)
	require.NoError(t, err)
	return bytes.Replace(body, []byte(rig.Catalogue(t).Text("hash")), []byte(snapshot.Hash()), 1), rows
}

func TestLimitTheLargestCatalogue(t *testing.T) {
	dbtest.Slow(t)
	body, rows := largestCatalogue(t)
	withinMemory(t, func(t *testing.T, d *rig.Deployment) {
		applied := rig.Send(t, resent(d.Signed(t, http.MethodPost, rig.Aplicar, body))).Require(t, 200)
		assert.Equal(t, fmt.Sprint(rows), applied.Text("data.resumen.insertados"))
		var state rig.Reply
		rig.Await(t, "the state, which a busy machine may not read in time", func() bool {
			state = d.Get(t, rig.CatalogueEstado)
			return state.Status == http.StatusOK
		})
		assert.Equal(t, state.Text("hash"), state.Text("hashVivo"))
		const admittedAtOnce = 2 // a third would wait at the gateway
		for _, reply := range sendAtOnce(resentTimes(admittedAtOnce, d.Signed(t, http.MethodPost, rig.Comparar, body))...)() {
			assert.Zero(t, reply.Require(t, 200).Len("data.diferencias"))
		}
	})
}

func TestLimitTheLargestReservationsAndBookings(t *testing.T) {
	dbtest.Slow(t)
	reservation := rig.Reservation(t)
	var rooms []any
	for i := range 500 {
		rooms = append(rooms, rig.Reservation(t).Set("habitaciones.0.idReservacionHabitacionPrivado", i+1).Get("habitaciones.0"))
	}
	reservation.Set("habitaciones", rooms)
	withinMemory(t, func(t *testing.T, d *rig.Deployment) {
		d.Book(t, d.Key(t, "web"), "the-largest", paddedTo(t, apiLimit, rig.Booking(t))).Require(t, 200)
		var requests []*http.Request
		for id := range 20 {
			requests = append(requests, d.Signed(t, http.MethodPost, rig.Entrante,
				paddedTo(t, bodyLimit, reservation.Set("idReservacionPrivado", id+1).Set("reservacion.membresiaNo", "1002"))))
		}
		for i, reply := range sendAtOnce(requests...)() {
			if reply.Status == http.StatusServiceUnavailable { // on a busy machine its turn came too late, and a sender retries
				reply = rig.Send(t, resent(requests[i]))
			}
			reply.Require(t, 200)
		}
		assert.Equal(t, "10001", d.DB.Row(t, "SELECT COUNT(*) FROM rsv_reservacionhabitacion"))
	})
}

func TestLimitOneByteMoreIsRefusedBeforeItIsSent(t *testing.T) {
	dbtest.Slow(t)
	withinMemory(t, func(t *testing.T, d *rig.Deployment) {
		booking := d.Request(t, http.MethodPost, "/api/v1/cotizaciones", paddedTo(t, apiLimit+1, rig.Booking(t)))
		booking.Header.Set("Authorization", "Bearer "+d.Key(t, "web").Key)
		for request, want := range map[*http.Request]int{
			d.Signed(t, http.MethodPost, rig.Aplicar, paddedTo(t, catalogueLimit+1, rig.Catalogue(t))): 413,
			d.Signed(t, http.MethodPost, rig.Entrante, paddedTo(t, bodyLimit+1, rig.Reservation(t))):   413,
			booking: 400,
		} {
			status, _ := replyOn(t, sendPart(t, request, 0))
			assert.Equal(t, want, status, request.URL.Path)
			request.ContentLength = -1 // in chunks, only the last byte tells
			rig.Send(t, request).Require(t, want)
		}
	})
}

func TestLimitDeepNestingAndEndlessLists(t *testing.T) {
	dbtest.Slow(t)
	withinMemory(t, func(t *testing.T, d *rig.Deployment) {
		key := d.Key(t, "web")
		for _, shape := range [][3]string{
			{"", "[", ""}, {"", `{"a":`, ""}, {`{"contexto":`, "[", ""},
			{`{"habitaciones":[`, "{},", "{}]}"}, {`{"catalogos":{"extra":[`, "{},", "{}]}}"}, {`{"catalogos":{"extra":[`, "0,", "0]}}"},
		} {
			body := func(size int) []byte { return filledTo(t, size, shape[0], shape[1], shape[2]) }
			d.Post(t, rig.Aplicar, body(catalogueLimit)).Require(t, 422)
			for _, route := range []string{rig.Entrante, rig.Veredicto, rig.Incidencias} {
				d.Post(t, route, body(bodyLimit)).Require(t, 422)
			}
			d.Book(t, key, "the-deepest", body(apiLimit)).Require(t, 400)
		}
	})
}

func TestLimitAThousandIdlePolls(t *testing.T) {
	dbtest.Slow(t)
	withinMemory(t, func(t *testing.T, d *rig.Deployment) {
		key, poll := d.Key(t, "web"), d.Signed(t, http.MethodGet, rig.Pendientes+"?wait=3", nil)
		polls := make([]net.Conn, 1000)
		for i := range polls {
			polls[i] = sendPart(t, poll, 0)
		}
		d.Book(t, key, "among-the-polls", rig.Booking(t)).Require(t, 200)
		handedOut := 0
		for _, conn := range polls {
			status, body := replyOn(t, conn)
			require.Equal(t, 200, status)
			handedOut += body.Len("data.items")
		}
		// On a slow machine the polls may have ended before the booking.
		assert.Equal(t, 1, handedOut+d.Get(t, rig.Pendientes).Len("data.items"))
	})
}

func TestLimitSlowClients(t *testing.T) {
	dbtest.Slow(t)
	withinMemory(t, func(t *testing.T, d *rig.Deployment) {
		upload := d.Signed(t, http.MethodPost, rig.Aplicar, paddedTo(t, catalogueLimit, rig.Catalogue(t)))
		for range 500 {
			conn, err := net.Dial("tcp", upload.Host)
			require.NoError(t, err)
			t.Cleanup(func() { conn.Close() })
			_, err = io.WriteString(conn, "POST "+rig.Aplicar+" HTTP/1.1\r\nX-Relleno: "+strings.Repeat("x", 30<<10))
			require.NoError(t, err)
			sendPart(t, upload, 40<<10)
		}
		d.Post(t, rig.Entrante, rig.Reservation(t)).Require(t, 200)
		d.Book(t, d.Key(t, "web"), "past-the-slow", rig.Booking(t).Set("membresiaNo", "1002")).Require(t, 200)
	})
}

func TestLimitManyLargeBodiesWithBadSignatures(t *testing.T) {
	dbtest.Slow(t)
	withinMemory(t, func(t *testing.T, d *rig.Deployment) {
		stranger := rig.Client{URL: d.URL, Secret: "not-the-secret"}
		replies := sendAtOnce(slices.Concat(
			resentTimes(32, stranger.Signed(t, http.MethodPost, rig.Aplicar, paddedTo(t, catalogueLimit, "{}"))),
			resentTimes(200, stranger.Signed(t, http.MethodPost, rig.Entrante, paddedTo(t, bodyLimit, "{}"))))...)
		d.Post(t, rig.Entrante, rig.Reservation(t)).Require(t, 200)
		for _, reply := range replies() {
			assert.Contains(t, []string{"firma_invalida", "contencion", "interno"}, reply.Text("motivo"), "the last two, if it waited 30 s for room")
		}
		d.AwaitIncident(t, "E12", "gateway")
	})
}
