package replicatest

import (
	"fmt"
	"strings"
)

// Booking is a sale of the PHP portal. Its number n gives its ids: mark 100+n, reservation 200+n,
// room 300+n, package 400+n and extra 500+n, each in a range of its own while n is below 100.
type Booking int

// Mark is the id of the booking's mark.
func (b Booking) Mark() int { return 100 + int(b) }

// ID is the reservation's id in the portal.
func (b Booking) ID() int { return 200 + int(b) }

// Pointer is the id that its Verdict gives it.
func (b Booking) Pointer() int { return 500000 + int(b) }

// Verdict is a body for veredicto, whose mapeo has the pointers of a Snapshot.
func (b Booking) Verdict(word string) Body {
	return Body{
		"idReplicacion": b.Mark(), "idReservacion": b.ID(), "estado": word, "mensaje": "Visto",
		"idReservacionRemoto": b.Pointer(), "reservacionNoRemoto": 70412,
		"mapeo": Body{"habitaciones": []Body{{
			"portal": 300 + b, "privado": 610001,
			"paquetes": []Body{{"portal": 400 + b, "privado": 720001}}, "extras": []Body{{"portal": 500 + b, "privado": 830001}},
		}}},
	}
}

// Book stores the Snapshot's stay for member 1001 by plain SQL, once for each booking, with a mark
// in that state and with that many attempts.
func (p *Portal) Book(markState string, attempts int, bookings ...Booking) {
	p.t.Helper()
	var script strings.Builder
	for _, b := range bookings {
		fmt.Fprintf(&script, bookingSQL, b.Mark(), b.ID(), 300+b, 400+b, 500+b, markState, attempts)
	}
	p.DB.Script(p.t, script.String())
}

const bookingSQL = `
	INSERT INTO rsv_reservacion (idReservacion, idMembresia, reservacionEstado, reservacionTipo, reservacionFechaLlegada,
		reservacionFechaSalida, reservacionImporte, reservacionNoHabitaciones, reservacionNotas, beneficiarioNombreCompleto)
		VALUES (%[2]d, 1, 'Pendiente', 'Socio', '2027-03-12', '2027-03-15', 9270.50, 1, 'Llegan después de las 20:00', 'Socio de ejemplo');
	INSERT INTO rsv_reservacionhabitacion
		VALUES (%[3]d, %[2]d, NULL, 1, 'Activo', 'Socio', '2027-03-12 15:00:00', '2027-03-15 12:00:00', 2, 1, 1, 8400.50, NULL);
	INSERT INTO rsv_reservacionhabitacionpaquete VALUES (%[4]d, %[3]d, NULL, 12, '2027-03-12 15:00:00', '2027-03-15 12:00:00', 8400.50, 'Activo');
	INSERT INTO rsv_reservacionhabitacionextra VALUES (%[5]d, %[3]d, NULL, 1, 1, 870, '2027-03-12', '2027-03-14', 3, 'Adulto');
	INSERT INTO rsv_replicacion (idReplicacion, idReservacion, replicacionEstado, replicacionIntentos) VALUES (%[1]d, %[2]d, '%[6]s', %[7]d);`

// Set changes a booking's reservation behind the service's back.
func (p *Portal) Set(b Booking, assignments string) {
	p.t.Helper()
	p.DB.Exec(p.t, "UPDATE rsv_reservacion SET "+assignments+" WHERE idReservacion = ?", b.ID())
}

// Standing is a booking's "mark state|reservation state|master|pointer".
func (p *Portal) Standing(b Booking) string {
	p.t.Helper()
	return p.DB.Row(p.t, `SELECT replicacionEstado, reservacionEstado, reservacionMaestro, idReservacionPrivado
		FROM rsv_replicacion JOIN rsv_reservacion USING (idReservacion) WHERE idReplicacion = ?`, b.Mark())
}
