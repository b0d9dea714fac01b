package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/espejo-replica/espejo/deploy/internal/trial"
	"github.com/espejo-replica/espejo/gateway/client"
	"github.com/espejo-replica/espejo/gateway/client/catalogos"
	"github.com/espejo-replica/espejo/gateway/client/reservaciones"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/settings"
)

// newcomer is a member whom the portal lacks at first.
const newcomer = "9999"

// cart is the Idempotency-Key of the member's booking.
const cart = "carrito-0001"

type step struct {
	title string
	act   func(*story, context.Context) error
}

var chapters = []step{
	{"The front desk sends its rates", (*story).ratesArrive},
	{"A member books, and a bad connection sends the request twice", (*story).memberBooksTwice},
	{"The front desk collects the booking and confirms it", (*story).deskConfirms},
	{"The front desk adds a night", (*story).deskChanges},
	{"An older message about that booking arrives late", (*story).lateMessage},
	{"The front desk sends a reservation for a member whom the portal lacks", (*story).badMessage},
	{"Someone edits a price in the portal's database", (*story).priceEdited},
	{"The front desk repairs it", (*story).priceRepaired},
	{"Someone edits a reservation there too, and its next snapshot mends it", (*story).stayEdited},
}

// story holds what one step leaves for the next.
type story struct {
	out      io.Writer
	settings settings.Source
	calendar *calendar
	desk     *frontDesk
	site     *site
	booked   booking
	delayed  reservaciones.Snapshot
}

func newStory(out io.Writer, espejo *trial.Trial, times *calendar) (*story, error) {
	base := "http://" + espejo.Addr()
	link, err := client.New(client.Config{URL: base, Secret: espejo.Settings.Get("REPLICACION_SECRETO"), MinBackoff: 50 * time.Millisecond})
	return &story{
		out: out, settings: espejo.Settings, calendar: times, site: &site{base: base},
		desk: &frontDesk{link: link, now: times.Now, season: times.present.Now().Year() + 1, rates: firstRates, accepted: map[int64]*reservaciones.Snapshot{}},
	}, err
}

// claim tells a fact if it holds, and otherwise fails with it.
func (s *story) claim(holds bool, format string, args ...any) error {
	if !holds {
		return fmt.Errorf("this is not as it should be: "+format, args...)
	}
	fmt.Fprintf(s.out, "   ok  "+format+"\n", args...)
	return nil
}

func (s *story) ratesArrive(ctx context.Context) error {
	sender := s.desk.rateSender(catalogos.Options{})
	first, err := sender.Send(ctx)
	if err != nil {
		return err
	}
	again, err := sender.Send(ctx)
	if err != nil {
		return err
	}
	return errors.Join(
		s.claim(first.Applied && first.Summary.Inserted == 6, "%d rows stored, under hash %.12s", first.Summary.Inserted, first.Hash),
		s.claim(!again.Applied, "the same rates again write nothing"))
}

func (s *story) stay() string {
	return fmt.Sprintf(`{"membresiaNo": "1001", "llegada": "%[1]d-03-12", "salida": "%[1]d-03-15",
		"habitaciones": [{"idTipoHabitacion": 1, "adultos": 2}]}`, s.desk.season)
}

func (s *story) memberBooksTwice(ctx context.Context) (err error) {
	if err := s.site.enrol(ctx, s.settings); err != nil {
		return err
	}
	if s.booked, err = s.site.call(ctx, http.MethodPost, "reservaciones", cart, s.stay()); err != nil {
		return err
	}
	repeat, err := s.site.call(ctx, http.MethodPost, "reservaciones", cart, s.stay())
	if err != nil {
		return err
	}
	return errors.Join(
		s.claim(s.booked.Amount == "9300.00" && s.booked.State == "Pendiente",
			"booking %d: three nights for %s, %s", s.booked.ID, s.booked.Amount, s.booked.State),
		s.claim(repeat.Duplicate && repeat.ID == s.booked.ID, "the repeat, with the same Idempotency-Key, gets booking %d again", repeat.ID))
}

func (s *story) readBooking(ctx context.Context) (booking, error) {
	return s.site.call(ctx, http.MethodGet, fmt.Sprint("reservaciones/", s.booked.ID), "", "")
}

func (s *story) deskConfirms(ctx context.Context) error {
	collected, err := (&reservaciones.Poller{Client: s.desk.link, Decide: s.desk.accept}).Once(ctx)
	if err != nil {
		return err
	}
	seen, err := s.readBooking(ctx)
	if err != nil {
		return err
	}
	return errors.Join(
		s.claim(collected == 1, "%d booking was waiting", collected),
		s.claim(seen.State == "Reservado" && seen.Number == firstFolio, "the member sees it %s, with the desk's number %d", seen.State, seen.Number))
}

func (s *story) deskChanges(ctx context.Context) (err error) {
	accepted := s.desk.accepted[int64(s.booked.ID)]
	if s.delayed, err = revise(accepted, unchanged); err != nil {
		return err
	}
	departure := fmt.Sprint(s.desk.season, "-03-16")
	longer, err := revise(accepted, oneMoreNight)
	if err != nil {
		return err
	}
	if _, err := reservaciones.Push(ctx, s.desk.link, longer); err != nil {
		return err
	}
	seen, err := s.readBooking(ctx)
	if err != nil {
		return err
	}
	return s.claim(seen.Departure == departure && seen.Amount == "12400.00",
		"version %d applied: the member now leaves on %s, and pays %s", longer.Version, seen.Departure, seen.Amount)
}

// refusal sends a snapshot that must not apply, and returns the reply.
func (s *story) refusal(ctx context.Context, snapshot reservaciones.Snapshot) (client.Reply, error) {
	_, err := reservaciones.Push(ctx, s.desk.link, snapshot)
	if refused, ok := errors.AsType[*client.ReplyError](err); ok {
		return refused.Reply, nil
	}
	return client.Reply{Status: http.StatusOK}, err
}

func (s *story) lateMessage(ctx context.Context) error {
	reply, err := s.refusal(ctx, s.delayed)
	if err != nil {
		return err
	}
	seen, err := s.readBooking(ctx)
	if err != nil {
		return err
	}
	return errors.Join(
		s.claim(reply.Motivo == "version_obsoleta", "version %d is answered %d %s", s.delayed.Version, reply.Status, reply.Motivo),
		s.claim(seen.Amount == "12400.00", "the booking still costs %s", seen.Amount))
}

func (s *story) badMessage(ctx context.Context) error {
	stranger, err := revise(s.desk.enter(s.delayed.Reservation, s.delayed.Rooms), func(r *reservaciones.Snapshot) { r.Reservation.MemberNo = newcomer })
	if err != nil {
		return err
	}
	reply, err := s.refusal(ctx, stranger)
	if err != nil {
		return err
	}
	if err := s.claim(reply.Motivo == "membresia_no_localizada", "it is answered %d %s", reply.Status, reply.Motivo); err != nil {
		return err
	}
	mail, err := awaitLetter(ctx, s.settings.Get("MONITOR_CORREO_CARPETA"))
	if err != nil {
		return err
	}
	err = s.claim(strings.Contains(mail.subject, "R4") && strings.Contains(mail.text, fmt.Sprint(stranger.PrivateID)),
		"a person is told which reservation, and what to do:")
	for line := range strings.Lines(fmt.Sprintf("To: %s\nSubject: %s\n\n%s\n", mail.to, mail.subject, strings.TrimSpace(mail.text))) {
		fmt.Fprint(s.out, "       | ", line)
	}
	if err != nil {
		return err
	}
	return s.memberAdded(ctx, stranger)
}

func (s *story) memberAdded(ctx context.Context, refused reservaciones.Snapshot) error {
	err := trial.Write(ctx, s.settings, func(tx *database.Tx) error {
		return tx.Exec("INSERT INTO wd_membresia (membresiaNo) VALUES (?)", newcomer).Error
	})
	if err != nil {
		return err
	}
	for {
		states, err := reservaciones.States(ctx, s.desk.link, []int64{refused.PrivateID})
		if err != nil {
			return fmt.Errorf("wait for the held reservation: %w", err)
		}
		if len(states) > 0 {
			return s.claim(states[0].Version == refused.Version,
				"someone adds member %s, and version %d arrives by itself: the desk sent nothing again", newcomer, states[0].Version)
		}
		time.Sleep(200 * time.Millisecond)
	}
}

func (s *story) priceEdited(ctx context.Context) error {
	err := trial.Write(ctx, s.settings, func(tx *database.Tx) error {
		return tx.Table(portal.RoomPrices).Where("idTipoHabitacion = 1").Update("tipoHabitacionPrecioImporte", 31).Error
	})
	if err != nil {
		return err
	}
	state, err := catalogos.ReadStatus(ctx, s.desk.link)
	if err != nil {
		return err
	}
	found, err := s.desk.rateSender(catalogos.Options{}).Verify(ctx)
	if err != nil {
		return err
	}
	if len(found.Differences) != 1 {
		return fmt.Errorf("one row should differ, and %d do", len(found.Differences))
	}
	row := found.Differences[0]
	return errors.Join(
		s.claim(state.Drifted(), "the rows now hash to %.12s, and the seal says %.12s", state.LiveHash, state.Hash),
		s.claim(strings.Contains(string(row.Before), `"31.00"`) && strings.Contains(string(row.After), `"3100.00"`),
			"one row of %s differs: 31.00 in the portal, 3100.00 at the desk", row.Catalogue))
}

func (s *story) priceRepaired(ctx context.Context) error {
	repair, err := s.desk.rateSender(catalogos.Options{Repair: true}).Send(ctx)
	if err != nil {
		return err
	}
	quote, err := s.site.call(ctx, http.MethodPost, "cotizaciones", "", s.stay())
	if err != nil {
		return err
	}
	return errors.Join(
		s.claim(repair.Summary == catalogos.Summary{Updated: 1}, "%d row written", repair.Summary.Total()),
		s.claim(quote.Amount == "9300.00", "three nights are quoted at %s again", quote.Amount))
}
