package agent

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/gateway/client"
	"github.com/espejo-replica/espejo/gateway/client/reservaciones"
	"github.com/espejo-replica/espejo/internal/wire"
)

const (
	pollWait = 5 * time.Second
	// pollLimit is small, because the bookings of an agent that dies wait for their leases to end.
	pollLimit = 10
)

// errDeclined rolls back a booking that gets another verdict than OK.
var errDeclined = errors.New("declined")

// collector stores the portal's bookings and answers them.
type collector struct {
	*agent
	turn *turn
	book *book
	// highestKnown is the highest private id that the portal had when the turn began.
	highestKnown int
	// contested has when each verdict was last refused.
	contested map[int64]time.Time
}

// answer is a verdict with all that is needed to send it again.
type answer struct {
	Mark, PortalID int64
	Verdict        reservaciones.Verdict
	Rooms          []reservaciones.Room
}

func (c *collector) run(ctx context.Context) {
	var (
		queue []reservaciones.Booking
		// unsent is repeated as it is: the portal may have acted on a refusal that deciding again would turn into an OK.
		unsent *answer
	)
	c.contested = map[int64]time.Time{}
	for ctx.Err() == nil {
		var err error
		switch {
		case unsent != nil:
			if err = c.send(ctx, *unsent); err == nil {
				unsent = nil
			}
		case len(queue) > 0:
			if unsent, err = c.collect(ctx, queue[0]); err == nil {
				queue = queue[1:]
			}
		default:
			queue, err = c.poll(ctx)
		}
		if c.troubles.note(ctx, wire.CannotStore, err); err != nil {
			pause(ctx, shortestCycle)
		}
	}
}

// poll first repeats the verdicts that are owed, and asks for nothing that it could not store.
func (c *collector) poll(ctx context.Context) ([]reservaciones.Booking, error) {
	var (
		owed       []answer
		reusingIDs bool
	)
	err := c.turn.in(ctx, snapshot, func(tx session) error {
		var text sql.RawBytes
		if err := tx.each("SELECT veredicto FROM espejo_agente_altas WHERE acusada = 0 AND veredicto IS NOT NULL", nil, []any{&text}, func() {
			if a := (answer{}); json.Unmarshal(text, &a) == nil && time.Since(c.contested[a.PortalID]) > time.Minute {
				owed = append(owed, a)
			}
		}); err != nil {
			return err
		}
		if _, err := readProcedures(tx); err != nil {
			return err
		}
		if _, err := openLink(tx); err != nil {
			return err
		}
		return tx.row("SELECT COUNT(*) > 0 FROM espejo_agente_esperas WHERE tipo = ? AND NOT confirmada", string(lost)).Scan(&reusingIDs)
	})
	for _, a := range owed {
		err = cmp.Or(err, c.send(ctx, a))
	}
	began := time.Now()
	var bookings []reservaciones.Booking
	if err == nil && !reusingIDs {
		bookings, err = reservaciones.Pending(ctx, c.client, pollWait, pollLimit)
	}
	if err == nil && len(bookings) == 0 { // a portal that is stopping ends its polls at once
		pause(ctx, shortestCycle/2-time.Since(began))
	}
	return bookings, err
}

func (c *collector) collect(ctx context.Context, b reservaciones.Booking) (*answer, error) {
	a := &answer{Mark: b.MarkID, PortalID: b.PortalID}
	err := c.turn.in(ctx, writing, func(tx session) (err error) {
		if a.Verdict, err = c.decide(ctx, tx, b); err != nil {
			return err
		} else if a.Verdict.Outcome != reservaciones.Accepted {
			return errDeclined
		}
		a.Rooms = a.Verdict.Rooms
		text, _ := json.Marshal(a) // plain values
		return tx.do("UPDATE espejo_agente_altas SET id = ?, veredicto = ?, acusada = 0 WHERE idReservacion = ?", a.Verdict.PrivateID, string(text), b.PortalID)
	})
	text, refused := refusalOf(err)
	if bad, isBad := errors.AsType[badLinkError](err); isBad {
		text, refused = string(bad), true
	}
	switch {
	case refused && strings.TrimSpace(text) == string(reservaciones.NoRooms):
		a.Verdict = reservaciones.Verdict{Outcome: reservaciones.NoRooms}
	case refused:
		a.Verdict = reservaciones.Verdict{Outcome: reservaciones.Failed, Message: text}
	case err != nil && !errors.Is(err, errDeclined):
		return nil, fmt.Errorf("store booking %d: %w", b.PortalID, err)
	}
	return a, nil
}

// decide stores a booking unless it has been. Its first row is the booking's own, so two agents cannot both store it.
func (c *collector) decide(ctx context.Context, tx session, b reservaciones.Booking) (v reservaciones.Verdict, err error) {
	sum := fingerprint(b)
	claimed, err := affected(tx.exec("INSERT IGNORE INTO espejo_agente_altas (idReservacion, huella) VALUES (?, ?)", b.PortalID, sum))
	if err != nil {
		return v, err
	} else if !claimed {
		return recorded(tx, b.PortalID, sum)
	}
	all, err := readProcedures(tx)
	if err != nil {
		return v, err
	}
	views, err := openLink(tx)
	if err != nil {
		return v, err
	}
	if v, err = all.store(tx, b); err != nil {
		return v, err
	}
	if err := c.requireUnused(ctx, int(v.PrivateID)); err != nil {
		return v, err
	}
	stored, differences, err := views.readBack(tx, b, v)
	if err != nil {
		return v, err
	}
	if differences = slices.DeleteFunc(differences, func(d difference) bool { return !slices.Contains(essential, d.field) }); len(differences) > 0 {
		return v, badLinkError(fmt.Sprintf("Las vistas de recepción no devuelven lo que se guardó: %s.", differences[0]))
	}
	full, err := fullTypes(tx, v.Rooms)
	if err != nil || len(full) > 0 {
		return reservaciones.Verdict{Outcome: reservaciones.NoRooms, FullRoomTypes: full}, err
	}
	return v, saveEntries(tx, []entry{{id: stored.id, record: record{departure: stored.departure, takesRooms: true}, header: stored.header}})
}

// requireUnused turns down an id that the portal has for another reservation, as a restored front desk gives.
func (c *collector) requireUnused(ctx context.Context, id int) error {
	if _, used := c.book.get(id); !used && id > c.highestKnown {
		return nil
	}
	states, err := c.states(ctx, []int{id})
	if err == nil && len(states) > 0 {
		return fmt.Errorf("the front desk gave the id %d, which the portal already has: raise its ids above %d", id, max(c.highestKnown, c.book.highest()))
	}
	return err
}

// fingerprint leaves out what may change between two hand-outs of one booking.
func fingerprint(b reservaciones.Booking) string {
	b.MarkID, b.Attempt, b.Payment, b.Reservation.State = 0, 0, nil, ""
	text, _ := json.Marshal(b) // plain values
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}

func recorded(tx session, portalID int64, sum string) (reservaciones.Verdict, error) {
	var (
		first string
		text  []byte
		a     answer
	)
	err := tx.row("SELECT huella, veredicto FROM espejo_agente_altas WHERE idReservacion = ? FOR UPDATE", portalID).Scan(&first, &text)
	switch {
	case err != nil:
	case text == nil:
		err = badLinkError("Un procedimiento hizo COMMIT, y esta reservación pudo quedar a medias en recepción. Búsquela allí.")
	case first != sum:
		err = badLinkError(fmt.Sprintf("Recepción ya guardó otra reservación con el id %d del portal.", portalID))
	default:
		err = json.Unmarshal(text, &a)
	}
	a.Verdict.Rooms = a.Rooms
	return a.Verdict, err
}

// send gives the portal a verdict. An OK is owed until the portal has it, or no longer has the booking.
func (c *collector) send(ctx context.Context, a answer) error {
	accepted := a.Verdict.Outcome == reservaciones.Accepted
	if a.Verdict.Rooms = a.Rooms; accepted {
		if err := c.enter(ctx, int(a.Verdict.PrivateID)); err != nil {
			return err
		}
	}
	err := reservaciones.Answer(ctx, c.client, reservaciones.Booking{MarkID: a.Mark, PortalID: a.PortalID}, a.Verdict)
	if action := client.ActionFor(err); action != client.Close && action != client.Park {
		return fmt.Errorf("answer booking %d: %w", a.PortalID, err)
	}
	c.log.Info("answered", zap.Int64("idReservacion", a.PortalID), zap.String("estado", string(a.Verdict.Outcome)), zap.String("motivo", motivoOf(err)))
	if !accepted {
		return nil
	}
	if err != nil && motivoOf(err) != "replicacion_desconocida" { // the portal has raised an incident
		c.contested[a.PortalID] = time.Now()
		return nil
	}
	delete(c.contested, a.PortalID)
	return c.turn.in(ctx, writing, func(tx session) error {
		return tx.do("UPDATE espejo_agente_altas SET acusada = 1 WHERE idReservacion = ?", a.PortalID)
	})
}

// enter puts a booking's record in the book. It reads the table, because the commit's reply may have been lost.
func (c *collector) enter(ctx context.Context, id int) error {
	if _, known := c.book.get(id); known {
		return nil
	}
	var leaves day
	if err := c.db.QueryRowContext(ctx, "SELECT salida FROM espejo_agente_reservaciones WHERE id = ?", id).Scan(&leaves); err != nil {
		return fmt.Errorf("read the agent's records: %w", err)
	}
	c.book.edit(id, func(r *record) { *r = record{departure: leaves, takesRooms: true} })
	return nil
}
