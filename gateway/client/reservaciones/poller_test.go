package reservaciones_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/gateway/client"
	"github.com/espejo-replica/espejo/gateway/client/reservaciones"
)

type verdictBody struct {
	PortalID int64 `json:"idReservacion"`
}

func accept(_ context.Context, b reservaciones.Booking) (reservaciones.Verdict, error) {
	return reservaciones.Verdict{Outcome: reservaciones.Accepted, PrivateID: b.PortalID + 1000}, nil
}

// offering hands out each list of items that it is sent, and passes verdicts on.
func offering(items <-chan string, verdict http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			verdict(w, r)
			return
		}
		select {
		case list := <-items:
			respond(w, 200, "", `{"items":[`+list+`]}`)
		case <-r.Context().Done():
		}
	}
}

func item(id int) string {
	return fmt.Sprintf(`{"idReplicacion":%d,"idReservacion":%d,"intento":1}`, id+100, id)
}

func TestPollerReturnsTheVerdictWithItsMapping(t *testing.T) {
	items, verdicts := make(chan string, 1), make(chan string, 1)
	items <- `{"idReplicacion":101,"idReservacion":201,"intento":1,"reservacion":{"membresiaNo":"1001","reservacionImporte":9270.5,"reservacionNotas":null},
		"pago":{"estado":"CONFIRMADO","importe":9270.5,"referencia":"ref-1"},
		"habitaciones":[{"idReservacionHabitacion":301,"paquetes":[{"idReservacionHabitacionPaquete":401}],
		"extras":[{"idReservacionHabitacionExtra":501},{"idReservacionHabitacionExtra":502}]}]}`
	l := connect(t, quick, offering(items, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		verdicts <- string(body)
		respond(w, 200, "", "null")
	}))
	background(t, (&reservaciones.Poller{Client: l.Client, Decide: func(_ context.Context, b reservaciones.Booking) (reservaciones.Verdict, error) {
		assert.Equal(t, reservaciones.Reservation{MemberNo: "1001", Amount: 927050}, b.Reservation)
		assert.Equal(t, &reservaciones.Payment{State: "CONFIRMADO", Amount: 927050, Reference: "ref-1"}, b.Payment)
		room := &b.Rooms[0]
		room.PrivateID, room.Packages[0].PrivateID, room.Extras[0].PrivateID = 61, 72, 83
		return reservaciones.Verdict{Outcome: reservaciones.Accepted, PrivateID: 5, Number: 7, Rooms: b.Rooms}, nil
	}}).Run)

	assert.JSONEq(t, `{"idReplicacion":101,"idReservacion":201,"estado":"OK","idReservacionRemoto":5,"reservacionNoRemoto":7,"mapeo":{"habitaciones":[
		{"portal":301,"privado":61,"paquetes":[{"portal":401,"privado":72}],"extras":[{"portal":501,"privado":83}]}]}}`, next(t, verdicts))
}

func TestOnePoisonedBookingDelaysNoOther(t *testing.T) {
	items, tried, taken := make(chan string, 1), make(chan struct{}, 100), make(chan int64, 10)
	l := connect(t, client.Config{MinBackoff: time.Microsecond, MaxBackoff: time.Hour}, offering(items, func(w http.ResponseWriter, r *http.Request) {
		switch id := decode[verdictBody](r).PortalID; id {
		case 1:
			tried <- struct{}{}
			respond(w, 500, "interno", "null")
		case 2:
			respond(w, 409, "veredicto_contradictorio", "null")
		default:
			taken <- id
			respond(w, 200, "", "null")
		}
	}))
	background(t, (&reservaciones.Poller{Client: l.Client, Decide: func(ctx context.Context, b reservaciones.Booking) (reservaciones.Verdict, error) {
		if b.PortalID == 3 {
			return reservaciones.Verdict{}, errors.New("desk is busy")
		}
		return accept(ctx, b)
	}}).Run)

	items <- item(1)
	for range 7 {
		next(t, tried)
	}
	items <- `{"idReplicacion":9,"reservacion":{"reservacionImporte":"x"}},` + item(3) + "," + item(2) + "," + item(4)
	assert.EqualValues(t, 4, next(t, taken))
	for _, want := range []string{"read mark 9", "decide booking 3: desk is busy", "verdict on booking 2: 409"} {
		require.ErrorContains(t, next(t, l.alerts), want)
	}
}

func TestPollerKeepsProbingAWrongSetUp(t *testing.T) {
	var polls, verdicts atomic.Int32
	items, taken := make(chan string, 1), make(chan struct{})
	items <- item(1)
	healthy := offering(items, func(w http.ResponseWriter, _ *http.Request) {
		if verdicts.Add(1) == 1 {
			respond(w, 403, "ip_no_permitida", "null")
			return
		}
		close(taken)
		respond(w, 200, "", "null")
	})
	l := connect(t, quick, func(w http.ResponseWriter, r *http.Request) {
		if polls.Add(1) == 1 {
			assert.Equal(t, "wait=25&limit=50", r.URL.RawQuery)
			respond(w, 401, "firma_invalida", "null")
			return
		}
		healthy(w, r)
	})
	background(t, (&reservaciones.Poller{Client: l.Client, Decide: accept}).Run)
	next(t, taken)
	require.ErrorContains(t, next(t, l.alerts), "firma_invalida")
	require.ErrorContains(t, next(t, l.alerts), "ip_no_permitida")
}

func TestOnceCountsTheVerdictsTaken(t *testing.T) {
	items := make(chan string, 1)
	items <- item(1) + "," + item(2)
	l := connect(t, quick, offering(items, func(w http.ResponseWriter, r *http.Request) {
		respond(w, map[int64]int{1: 503, 2: 200}[decode[verdictBody](r).PortalID], "interno", "null")
	}))
	taken, err := (&reservaciones.Poller{Client: l.Client, Decide: accept}).Once(context.Background())
	require.ErrorContains(t, err, "booking 1: 503")
	assert.Equal(t, 1, taken)
}
