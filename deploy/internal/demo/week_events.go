package demo

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/espejo-replica/espejo/deploy/internal/trial"
	"github.com/espejo-replica/espejo/gateway/client/catalogos"
	"github.com/espejo-replica/espejo/gateway/client/reservaciones"
	"github.com/espejo-replica/espejo/internal/incident"
)

//go:embed week_rates.json
var weekRates string

// ratesGrow sends the prices of this year and the next, for members and for their guests.
func (w *week) ratesGrow(ctx context.Context) error {
	const row = `{"idTipoHabitacion": %d, "tipoHabitacionPrecioTipo": %q, "tipoHabitacionPrecioAnioAplicacion": %d, "tipoHabitacionPrecioImporte": "%s"}`
	var rows []string
	for i, price := range w.nightly {
		for _, year := range []int{w.desk.season - 1, w.desk.season} {
			rows = append(rows, fmt.Sprintf(row, i+1, "Socio", year, price), fmt.Sprintf(row, i+1, "Invitado", year, price*5/4))
		}
	}
	w.desk.rates = strings.Replace(weekRates, "ROOM_PRICES", strings.Join(rows, ","), 1)
	_, err := w.desk.rateSender(catalogos.Options{}).Send(ctx)
	return err
}

func (w *week) pricesRise(ctx context.Context) error {
	w.nightly[1] += 200_00
	return w.ratesGrow(ctx)
}

// nextStay makes up a stay of one room, from two to twelve weeks ahead.
func (w *week) nextStay() (reservaciones.Reservation, reservaciones.Room) {
	w.stays++
	kind, nights := []int{0, 1, 0, 2, 0}[w.stays%5], 2+w.stays%3
	first := w.calendar.present.Now().AddDate(0, 0, 14+w.stays*23%70)
	header := reservaciones.Reservation{
		Type: "Socio", MemberNo: strconv.Itoa(trial.FirstMember + w.stays*12%len(surnames)), RoomCount: 1, Amount: w.nightly[kind] * reservaciones.Cents(nights),
		Arrival: first.Format(time.DateOnly), Departure: first.AddDate(0, 0, nights).Format(time.DateOnly),
	}
	return header, reservaciones.Room{
		RoomTypeID: int64(kind + 1), State: "Activo", Type: header.Type, Arrival: header.Arrival + checkIn, Departure: header.Departure + checkOut,
		Adults: 2 + kind/2*2, Quantity: 1, Amount: header.Amount,
	}
}

func (w *week) send(ctx context.Context, r *reservaciones.Snapshot, change func(*reservaciones.Snapshot)) error {
	next, err := revise(r, change)
	if err == nil {
		_, err = reservaciones.Push(ctx, w.desk.link, next)
	}
	return err
}

func (w *week) deskBooks(ctx context.Context) error {
	header, room := w.nextStay()
	w.ofDesk = append(w.ofDesk, w.desk.enter(header, []reservaciones.Room{room}))
	return w.send(ctx, w.lastOfDesk(), unchanged)
}

func (w *week) lastOfDesk() *reservaciones.Snapshot { return w.ofDesk[len(w.ofDesk)-1] }

func (w *week) deskAddsAChild(ctx context.Context) error {
	return w.send(ctx, w.ofDesk[len(w.ofDesk)/2], oneMoreChild)
}

func (w *week) deskAddsANight(ctx context.Context) error {
	return w.send(ctx, w.lastOfDesk(), oneMoreNight)
}

func (w *week) deskCancels(ctx context.Context) error { return w.send(ctx, w.ofDesk[0], cancelled) }

// sendHeld sends a reservation in the name of a member for whom Espejo must hold it.
func (w *week) sendHeld(ctx context.Context, r *reservaciones.Snapshot, member string, code incident.Code) error {
	next, err := revise(r, func(r *reservaciones.Snapshot) { r.Reservation.MemberNo = member })
	if err == nil {
		_, err = w.refusal(ctx, next)
	}
	if err != nil {
		return err
	}
	return w.awaitIncident(ctx, code)
}

func (w *week) deskBooksAStranger(ctx context.Context) error {
	header, room := w.nextStay()
	return w.sendHeld(ctx, w.desk.enter(header, []reservaciones.Room{room}), "1207", incident.UnknownMember)
}

func (w *week) deskChangesTheMember(ctx context.Context) error {
	return w.sendHeld(ctx, w.ofDesk[1], w.ofDesk[2].Reservation.MemberNo, incident.OtherMember)
}

// The ways to pay for a booking, as members of its JSON object.
const (
	payAtDesk = `"pagoEnLinea": false`
	payFirst  = `"pagoEnLinea": true, "apartarMinutos": 15`
	payLater  = `"pagoEnLinea": true`
)

func (w *week) book(ctx context.Context, terms string) (booking, error) {
	stay, room := w.nextStay()
	return w.site.call(ctx, http.MethodPost, "reservaciones", fmt.Sprint("semana-", 1000+w.stays), fmt.Sprintf(
		`{"membresiaNo": %q, "llegada": %q, "salida": %q, %s, "habitaciones": [{"idTipoHabitacion": %d, "adultos": %d}]}`,
		stay.MemberNo, stay.Arrival, stay.Departure, terms, room.RoomTypeID, room.Adults))
}

// answer has the desk give its verdict, some seconds later, on the booking that waits.
func (w *week) answer(ctx context.Context, decide func(context.Context, reservaciones.Booking) (reservaciones.Verdict, error)) error {
	if err := w.calendar.pass(ctx, w.settings, time.Duration(2+w.stays*w.stays%19)*time.Second); err != nil {
		return err
	}
	_, err := (&reservaciones.Poller{Client: w.desk.link, Decide: decide}).Once(ctx)
	return err
}

// tell reports a payment or a request.
func (w *week) tell(ctx context.Context, id int, route, body string) error {
	_, err := w.site.call(ctx, http.MethodPost, fmt.Sprintf("reservaciones/%d/%s", id, route), fmt.Sprintf("semana-%s-%d", route, id), body)
	return err
}

func (w *week) pay(ctx context.Context, id int, amount string) error {
	if err := w.pass(ctx, 2*time.Minute); err != nil {
		return err
	}
	return w.tell(ctx, id, "pago", fmt.Sprintf(`{"referencia": "cobro-%d", "importe": %q, "estado": "CONFIRMADO"}`, 88200+id, amount))
}

func (w *week) memberBooks(ctx context.Context) error {
	booked, err := w.book(ctx, payAtDesk)
	if err != nil {
		return err
	}
	w.latest = booked.ID
	return w.answer(ctx, w.desk.accept)
}

func (w *week) memberBooksAndPays(ctx context.Context) error {
	booked, err := w.book(ctx, payFirst)
	if err == nil {
		err = w.pay(ctx, booked.ID, booked.Amount)
	}
	if err != nil {
		return err
	}
	w.latest = booked.ID
	return w.answer(ctx, w.desk.accept)
}

func (w *week) memberPaysTooLittle(ctx context.Context) error {
	booked, err := w.book(ctx, payLater)
	if err == nil {
		err = w.answer(ctx, w.desk.accept)
	}
	if err != nil {
		return err
	}
	err = w.pay(ctx, booked.ID, "3000.00")
	if refused, _ := errors.AsType[apiError](err); refused.Codigo != "PAGO_NO_VERIFICADO" {
		return cmp.Or(err, errors.New("a payment of the wrong amount was taken"))
	}
	return w.awaitIncident(ctx, incident.NeedsPerson)
}

func (w *week) bookInVain(ctx context.Context, verdict reservaciones.Verdict, code incident.Code) error {
	_, err := w.book(ctx, payAtDesk)
	if err == nil {
		err = w.answer(ctx, func(context.Context, reservaciones.Booking) (reservaciones.Verdict, error) { return verdict, nil })
	}
	if err != nil {
		return err
	}
	return w.awaitIncident(ctx, code)
}

func (w *week) deskHasNoRooms(ctx context.Context) error {
	return w.bookInVain(ctx, reservaciones.Verdict{Outcome: reservaciones.NoRooms, Message: "Esas noches están bloqueadas por un evento."}, incident.NoRooms)
}

func (w *week) deskAnswersWithAnError(ctx context.Context) error {
	return w.bookInVain(ctx, reservaciones.Verdict{Outcome: reservaciones.Failed, Message: "El cierre de caja no deja registrar reservaciones."}, incident.ErrorVerdict)
}

func (w *week) regularBooks(ctx context.Context) error {
	err := w.memberBooksAndPays(ctx)
	w.regular = w.latest
	return err
}

func (w *week) regularAsksForANight(ctx context.Context) error {
	arrival, departure := datesOf(w.desk.accepted[int64(w.regular)])
	return w.ask(ctx, w.regular, fmt.Sprintf(`{"tipo": "CAMBIAR", "llegada": %q, "salida": %q, "notas": "Queremos quedarnos una noche más."}`,
		arrival.Format(time.DateOnly), departure.Add(day).Format(time.DateOnly)))
}

// deskGrantsTheNight does not charge for it, so the payment stands.
func (w *week) deskGrantsTheNight(ctx context.Context) error {
	err := w.send(ctx, w.desk.accepted[int64(w.regular)], func(r *reservaciones.Snapshot) {
		paid := r.Reservation.Amount
		oneMoreNight(r)
		r.Reservation.Amount, r.Rooms[0].Amount, r.Reservation.Notes = paid, paid, "Última noche de cortesía"
	})
	if err != nil {
		return err
	}
	return w.await(ctx, "espejo_solicitudes", "abierta IS NULL")
}

func (w *week) memberAsksToCancel(ctx context.Context) error {
	return w.ask(ctx, w.latest, `{"tipo": "CANCELAR", "notas": "Nos cambiaron las vacaciones."}`)
}

func (w *week) ask(ctx context.Context, id int, request string) error {
	if err := w.tell(ctx, id, "solicitudes", request); err != nil {
		return err
	}
	return w.awaitIncident(ctx, incident.MemberRequest)
}

func (w *week) memberPaysADeposit(ctx context.Context) error {
	booked, err := w.book(ctx, payFirst+`, "anticipo": "6000.00"`)
	if err == nil {
		err = w.pay(ctx, booked.ID, "6000.00")
	}
	if err != nil {
		return err
	}
	return w.answer(ctx, w.desk.accept)
}

// memberIsRefunded has a charge that came twice given back.
func (w *week) memberIsRefunded(ctx context.Context) error {
	_, err := w.site.call(ctx, http.MethodPost, fmt.Sprintf("reservaciones/%d/pago", w.latest), "semana-cobro-doble",
		`{"referencia": "cobro-doble", "importe": "600.00", "estado": "CONFIRMADO"}`)
	if !errors.As(err, new(apiError)) {
		return cmp.Or(err, errors.New("a second charge was taken as due"))
	}
	return w.tell(ctx, w.latest, "reembolsos", `{"referencia": "reembolso-1", "pago": "cobro-doble", "importe": "600.00", "tipo": "REEMBOLSO"}`)
}

// rulesAndAnEdit comes last, so that neither gets in the week's way.
func (w *week) rulesAndAnEdit(ctx context.Context) error {
	for _, rule := range []string{"--weekdays fri,sat --min-nights 2", fmt.Sprintf("--closed --from %[1]d-12-24 --to %[1]d-12-31", w.desk.season)} {
		if _, err := w.command(ctx, "rules add "+rule); err != nil {
			return err
		}
	}
	_, err := w.editBehind(ctx, w.ofDesk[1].PrivateID)
	return err
}
