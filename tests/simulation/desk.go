package simulation

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/gateway/client"
	"github.com/espejo-replica/espejo/gateway/client/catalogos"
	"github.com/espejo-replica/espejo/gateway/client/reservaciones"
	"github.com/espejo-replica/espejo/tests/rig"
	"github.com/espejo-replica/espejo/tests/simulation/internal/check"
)

var errDithering = errors.New("the desk keeps its verdict to itself")

// folio is a reservation at the desk.
type folio struct {
	record  check.DeskRecord
	current reservaciones.Snapshot // never changed in place: an edit makes a new one
	earlier reservaciones.Snapshot
	verdict reservaciones.Verdict
	// silentUntil is the hand-out from which the verdict is sent.
	silentUntil int
}

// desk is a model of the front desk. Its database is memory, and its link is the real client.
type desk struct {
	seed     uint64
	link     *client.Client
	journal  *journal
	calendar *calendar
	rates    *rates
	sender   *catalogos.Sender
	portal   *sql.DB

	mu         sync.Mutex
	folios     []*folio // oldest first
	byPortalID map[int64]*folio
	byID       map[int64]*folio
	unsent     map[int64]bool // the outbox
	lastID     int64          // one sequence for reservations and their detail
}

func newDesk(t *testing.T, seed uint64, cluster *cluster, wire *wire, calendar *calendar) *desk {
	t.Helper()
	link, err := client.New(client.Config{
		URL: portalURL, Secret: rig.Secret, Transport: wire, MinBackoff: 50 * time.Millisecond, MaxBackoff: 500 * time.Millisecond,
		Alert: func(error) {}, // the journal has every refusal
	})
	require.NoError(t, err)
	d := &desk{
		seed: seed, link: link, journal: wire.journal, calendar: calendar, rates: newRates(wire.journal), portal: cluster.sql,
		byPortalID: map[int64]*folio{}, byID: map[int64]*folio{}, unsent: map[int64]bool{}, lastID: 500000,
	}
	d.sender = &catalogos.Sender{Client: link, Source: func(context.Context, int) (catalogos.Snapshot, error) {
		return catalogos.ParseSnapshot(fmt.Appendf(nil, `{"catalogos": %s}`, d.rates.latest().JSON()))
	}}
	return d
}

func (d *desk) open(ctx context.Context) bool {
	_, err := d.sender.Send(ctx)
	return err == nil
}

func (d *desk) actors() []actor {
	late := newLatecomers(d, d.portal)
	return []actor{
		{"new member", 200 * time.Millisecond, late.member}, {"new room type", 2 * time.Second, late.roomType},
		{"clerk", 5 * time.Millisecond, d.work},
		{"careless clerk", 300 * time.Millisecond, d.blunder},
		{"supervisor", time.Second, d.supervise},
		{"revenue manager", 700 * time.Millisecond, d.rates.change},
	}
}

// The model never fails, and has no last checks of its own.

func (*desk) faults(*chaos) []faultKind                           { return nil }
func (*desk) wrapUp()                                             {}
func (*desk) audit(context.Context, *rand.Rand, func() bool) bool { return true }

// keepInStep runs two pollers, the pusher and the catalogue's watch until ctx ends.
func (d *desk) keepInStep(ctx context.Context) {
	var loops sync.WaitGroup
	for range 2 {
		loops.Go(func() {
			(&reservaciones.Poller{Client: d.link, Decide: d.decide, Wait: 2 * time.Second, Limit: 20}).Run(ctx)
		})
	}
	loops.Go(func() {
		(&reservaciones.Pusher{Client: d.link, Outbox: d, Interval: 10 * time.Millisecond}).Run(ctx)
	})
	d.sender.Watch(ctx, 400*time.Millisecond, func(catalogos.Result, error) {}) // the journal has it all
	loops.Wait()
}

func (d *desk) settled(ctx context.Context) bool {
	status, err := catalogos.ReadStatus(ctx, d.link)
	return d.backlog() == 0 && err == nil && status.Hash == d.rates.latest().Hash()
}

func (d *desk) backlog() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.unsent)
}

func (d *desk) record(h *check.History) {
	for _, f := range d.folios {
		h.Desk = append(h.Desk, f.record)
	}
}

func (d *desk) nextID() int64 {
	d.lastID++
	return d.lastID
}

// decide knows a booking that it has seen by its portal id, and repeats its verdict.
func (d *desk) decide(_ context.Context, booking reservaciones.Booking) (reservaciones.Verdict, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	f := d.byPortalID[booking.PortalID]
	if f == nil {
		f = d.receive(booking)
	}
	if booking.Attempt < f.silentUntil {
		return reservaciones.Verdict{}, errDithering
	}
	return f.verdict, nil
}

func (d *desk) receive(booking reservaciones.Booking) *folio {
	subject := booking.Reservation.Notes
	dice := dice(d.seed, subject)
	f := &folio{
		record:  check.DeskRecord{Subject: subject, PortalID: booking.PortalID, Received: content(booking), DecidedAt: d.journal.now()},
		verdict: reservaciones.Verdict{Outcome: reservaciones.Accepted, Message: subject},
	}
	d.folios, d.byPortalID[booking.PortalID] = append(d.folios, f), f
	switch roll := dice.Float64() * 100; {
	case roll < 4:
		f.verdict.Outcome, f.verdict.FullRoomTypes = reservaciones.NoRooms, []int64{1}
	case roll < 6:
		f.verdict.Outcome = reservaciones.Failed
	default:
		d.accept(f, booking)
		if roll < 6.3 { // silent for so long that a twin is allowed
			f.silentUntil = oneOf(dice, 4, 6, 7)
		} else if roll < 9 { // silent for one lease, so that its edit comes first on a slow machine too
			f.silentUntil = 2
		}
		if roll < 25 { // an edit that races the verdict
			d.edit(f, dice)
		}
	}
	f.record.Outcome = string(f.verdict.Outcome)
	return f
}

func (d *desk) accept(f *folio, booking reservaciones.Booking) {
	accepted := reservaciones.Snapshot{PrivateID: d.nextID(), Reservation: booking.Reservation, Rooms: cloneRooms(booking.Rooms)}
	accepted.Reservation.State, accepted.Reservation.Number = "Reservado", accepted.PrivateID-400000
	for i := range accepted.Rooms {
		room := &accepted.Rooms[i]
		room.PrivateID = d.nextID()
		for j := range room.Packages {
			room.Packages[j].PrivateID = d.nextID()
		}
		for j := range room.Extras {
			room.Extras[j].PrivateID = d.nextID()
		}
	}
	f.verdict.PrivateID, f.verdict.Number, f.verdict.Rooms = accepted.PrivateID, accepted.Reservation.Number, accepted.Rooms
	f.record.PrivateID, d.byID[accepted.PrivateID] = accepted.PrivateID, f
	f.current, f.earlier = accepted, accepted
	f.record.Versions = []check.Version{{Reservation: content(accepted), At: d.journal.now()}}
}

// save makes next the folio's new version, and opens its mark.
func (d *desk) save(f *folio, next reservaciones.Snapshot) {
	version := check.Version{Reservation: content(next), At: d.journal.now()}
	version.Hash = fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, version.Reservation)))
	next.Version, next.Hash = f.current.Version+1, version.Hash
	f.earlier, f.current, f.record.Versions = f.current, next, append(f.record.Versions, version)
	d.unsent[next.PrivateID] = true
}

// content turns the client's types into the checker's.
func content[T reservaciones.Snapshot | reservaciones.Booking](value T) (reservation check.Reservation) {
	encoded, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(encoded, &reservation)
	}
	if err != nil {
		panic(err) // both are plain structs with the same names
	}
	return reservation
}

// cloneRooms gives no nil list, which would mean "keep what you have".
func cloneRooms(rooms []reservaciones.Room) []reservaciones.Room {
	clone := append([]reservaciones.Room{}, rooms...)
	for i := range clone {
		clone[i].Packages = append([]reservaciones.Package{}, clone[i].Packages...)
		clone[i].Extras = append([]reservaciones.Extra{}, clone[i].Extras...)
	}
	return clone
}

// Open implements reservaciones.Outbox, as do the next three.
func (d *desk) Open(_ context.Context, after int64, limit int) ([]int64, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	ids := slices.DeleteFunc(slices.Sorted(maps.Keys(d.unsent)), func(id int64) bool { return id <= after })
	return ids[:min(limit, len(ids))], nil
}

func (d *desk) Load(_ context.Context, id int64) (reservaciones.Snapshot, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.byID[id].current, nil
}

func (d *desk) Close(_ context.Context, id, version int64) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.byID[id].current.Version <= version {
		delete(d.unsent, id)
	}
	return nil
}

// Park drops the change, as the PHP sender would. The checker then finds both the refusal and its effect.
func (d *desk) Park(ctx context.Context, id, version int64, _ error) error {
	return d.Close(ctx, id, version)
}
