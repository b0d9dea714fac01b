package reservaciones_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/espejo-replica/espejo/gateway/client"
	"github.com/espejo-replica/espejo/gateway/client/reservaciones"
)

// standIn is a gateway that answers every call with the same data.
func standIn(data string) (c *client.Client, stop func()) {
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { respond(w, 200, "", data) }))
	c, err := client.New(client.Config{URL: gateway.URL, Secret: "shared secret"})
	if err != nil {
		panic(err)
	}
	return c, gateway.Close
}

func ExamplePoller() {
	c, stop := standIn(`{"items": [{"idReplicacion": 101, "idReservacion": 201,
		"reservacion": {"membresiaNo": "1001", "reservacionImporte": 9270.5}}]}`)
	defer stop()

	poller := reservaciones.Poller{Client: c, Decide: func(_ context.Context, b reservaciones.Booking) (reservaciones.Verdict, error) {
		// Store the booking under b.PortalID here, so that a second delivery finds it.
		fmt.Println("member", b.Reservation.MemberNo, "pays", b.Reservation.Amount)
		return reservaciones.Verdict{Outcome: reservaciones.Accepted, PrivateID: 500123}, nil
	}}
	fmt.Println(poller.Once(context.Background())) // a service calls poller.Run
	// Output:
	// member 1001 pays 9270.50
	// 1 <nil>
}

func ExamplePusher() {
	c, stop := standIn(`{"idReservacionPortal": 201}`)
	defer stop()
	marks := newOutbox(500123) // the caller's table of changed reservations

	pusher := reservaciones.Pusher{Client: c, Outbox: marks}
	fmt.Println(pusher.Once(context.Background()), <-marks.events) // a service calls pusher.Run
	// Output: <nil> closed 500123 v1
}

func ExampleReconcile() {
	c, stop := standIn(`{"items": [{"idReservacionPrivado": 1, "reservacionVersionReplica": 2}]}`)
	defer stop()

	findings, _ := reservaciones.Reconcile(context.Background(), c, []reservaciones.Expected{
		{PrivateID: 1, Version: 3},
		{PrivateID: 2, Version: 1},
	})
	for _, f := range findings {
		fmt.Println(f.Expected.PrivateID, f.Mismatch)
	}
	// Output:
	// 1 behind
	// 2 missing
}
