package inbound_test

import (
	"bytes"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/wire"
	"github.com/espejo-replica/espejo/reservaciones/internal/replicatest"
)

// BenchmarkChannel runs the service's requests without the gateway, on reservations of three rooms.
// Its poll hands out 50 bookings of one room.
func BenchmarkChannel(b *testing.B) {
	template := snapshot(0).Rooms(roomOf(1, 1).With(body{"reservacionHabitacionImporte": "VERSION"}), roomOf(2, 2), roomOf(3, 3)).
		With(body{"idReservacionPrivado": "POINTER", version: "VERSION", hash: ""}).JSON()
	send := func(pointer, version int) peer.Request {
		sent := bytes.Replace(template, []byte("POINTER"), []byte(strconv.Itoa(pointer)), 1)
		sent = bytes.ReplaceAll(sent, []byte("VERSION"), []byte(strconv.Itoa(version)))
		return peer.Request{Method: http.MethodPost, Path: wire.Entrante.Path, Body: sent}
	}
	var ids strings.Builder
	for id := range 200 {
		fmt.Fprint(&ids, ",", 1+id)
	}
	for name, create := range map[string]func(testing.TB) *dbtest.Database{"mysql": dbtest.MySQL, "sqlite": dbtest.SQLite} {
		b.Run(name, func(b *testing.B) {
			p, turn := replicatest.Start(b, replicatest.Seed(b, create(b)), nil), 0
			measure := func(name string, status int, request func() peer.Request) {
				b.Run(name, func(b *testing.B) {
					b.ReportAllocs()
					for b.Loop() {
						turn++
						if reply, err := p.Peer(peer.Reservaciones).Do(b.Context(), request()); reply.Status != status {
							b.Fatalf("%s %v", reply.Body, err)
						}
					}
				})
			}
			for turn = 1; turn <= 200; turn++ {
				p.Call(b.Context(), entrante, send(turn, 2).Body)
			}
			measure("new", http.StatusOK, func() peer.Request { return send(turn, 1) })
			measure("update", http.StatusOK, func() peer.Request { return send(1, turn) })
			measure("stale", http.StatusConflict, func() peer.Request { return send(1, 1) })
			measure("estado", http.StatusOK, func() peer.Request {
				return peer.Request{Method: http.MethodGet, Path: wire.Estado.Path, Query: "ids=" + ids.String()[1:]}
			})
			var bookings []replicatest.Booking
			for n := range 50 {
				bookings = append(bookings, replicatest.Booking(1_000_000+n))
			}
			p.Book("Pendiente", 0, bookings...)
			measure("pendientes", http.StatusOK, func() peer.Request {
				p.DB.Exec(b, "UPDATE rsv_replicacion SET replicacionEstado = 'Pendiente', replicacionIntentos = 0")
				return peer.Request{Method: http.MethodGet, Path: wire.Pendientes.Path}
			})
		})
	}
}
