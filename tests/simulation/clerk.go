package simulation

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"

	"github.com/espejo-replica/espejo/gateway/client"
	"github.com/espejo-replica/espejo/gateway/client/reservaciones"
	"github.com/espejo-replica/espejo/tests/rig"
	"github.com/espejo-replica/espejo/tests/simulation/internal/check"
)

const (
	maxBacklog = 60 // of unsent changes, at which the clerk waits
	// The clerk works on the latest folios, so that late copies meet newer versions and edits meet sales.
	recentFolios = 60
)

// work takes a walk-in, or changes a recent reservation.
func (d *desk) work(_ context.Context, dice *rand.Rand) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.unsent) >= maxBacklog {
		return
	}
	if f := d.recent(dice); f != nil && percent(dice, 88) {
		d.edit(f, dice)
		return
	}
	snapshot := d.walkIn(dice, d.journal.subject("desk"))
	f := d.file(snapshot)
	d.save(f, snapshot)
	f.earlier = f.current
}

// file opens a folio for a walk-in, with no version yet.
func (d *desk) file(walkIn reservaciones.Snapshot) *folio {
	f := &folio{record: check.DeskRecord{Subject: walkIn.Reservation.Notes, PrivateID: walkIn.PrivateID, Versions: make([]check.Version, 1)}}
	d.folios, d.byID[walkIn.PrivateID] = append(d.folios, f), f
	return f
}

// recent returns one of the latest reservations that the desk holds, or nil.
func (d *desk) recent(dice *rand.Rand) *folio {
	latest := slices.Clone(d.folios[max(0, len(d.folios)-recentFolios):])
	if latest = slices.DeleteFunc(latest, func(f *folio) bool { return f.record.PrivateID == 0 || f.record.Refusal != "" }); len(latest) == 0 {
		return nil
	}
	return oneOf(dice, latest...)
}

func (d *desk) walkIn(dice *rand.Rand, subject string) reservaciones.Snapshot {
	s := reservaciones.Snapshot{PrivateID: d.nextID(), Version: 1, Reservation: reservaciones.Reservation{
		State: "Reservado", Type: "Socio", MemberNo: anyMember(dice), Amount: anyAmount(dice), RoomCount: 1, Notes: subject,
	}}
	s.Reservation.Number = s.PrivateID - 400000
	s.Reservation.Arrival, s.Reservation.Departure = d.calendar.stay(dice)
	s.Rooms = []reservaciones.Room{d.newRoom(dice, s.Reservation)}
	return s
}

func anyAmount(dice *rand.Rand) reservaciones.Cents { return reservaciones.Cents(dice.IntN(2000000)) }

func (d *desk) newRoom(dice *rand.Rand, stay reservaciones.Reservation) reservaciones.Room {
	room := reservaciones.Room{
		PrivateID: d.nextID(), RoomTypeID: oneOf[int64](dice, 1, 2, 3, 4, 4, 4, 4), State: "Activo", Type: stay.Type, Adults: 2, Quantity: 1,
		Arrival: checkIn(stay.Arrival), Departure: checkOut(stay.Departure), Amount: anyAmount(dice),
	}
	d.furnish(dice, &room, stay)
	return room
}

// furnish gives a room new packages and extras, or none, in place of those that it had.
func (d *desk) furnish(dice *rand.Rand, room *reservaciones.Room, stay reservaciones.Reservation) {
	room.Packages, room.Extras = []reservaciones.Package{}, []reservaciones.Extra{}
	if percent(dice, 40) {
		room.Packages = append(room.Packages, reservaciones.Package{
			PrivateID: d.nextID(), PackageID: steadyPackage, Arrival: room.Arrival, Departure: room.Departure, Amount: anyAmount(dice), State: "Activo",
		})
	}
	for id := range dice.Int64N(3) {
		room.Extras = append(room.Extras, reservaciones.Extra{
			PrivateID: d.nextID(), ExtraID: id + 1, Quantity: 1, Amount: anyAmount(dice), Start: stay.Arrival, End: stay.Arrival, Days: 1, PersonType: "Menor",
		})
	}
}

// edit makes a folio's next version.
func (d *desk) edit(f *folio, dice *rand.Rand) {
	next := f.current
	next.Rooms = cloneRooms(next.Rooms)
	switch roll := dice.IntN(100); {
	case roll < 5: // saved with no change
	case roll < 20: // undone, which also brings back what was dropped
		next = f.earlier
	case roll < 28:
		next.Reservation.State = "Cancelado"
	case roll < 40:
		next.Reservation.Amount, next.Reservation.Beneficiary = anyAmount(dice), fmt.Sprint("Invitado O'Núñez ", dice.IntN(1000))
	case roll < 50 && len(next.Rooms) < 3, len(next.Rooms) == 0:
		next.Rooms = append(next.Rooms, d.newRoom(dice, next.Reservation))
	case roll < 62:
		next.Rooms = next.Rooms[1:]
	case roll < 80:
		d.furnish(dice, &next.Rooms[0], next.Reservation)
	default:
		room := &next.Rooms[dice.IntN(len(next.Rooms))]
		room.Children, room.Amount, room.Notes = dice.IntN(3), anyAmount(dice), fmt.Sprint("Cuna ", dice.IntN(1000))
		for i := range room.Extras {
			room.Extras[i].Amount = anyAmount(dice)
		}
	}
	next.Reservation.RoomCount = len(next.Rooms)
	d.save(f, next)
}

// blunder sends what must be refused, with an incident, and must change nothing.
func (d *desk) blunder(ctx context.Context, dice *rand.Rand) {
	label := check.Call{Kind: check.Bad, Subject: d.journal.subject("bad")}
	d.mu.Lock()
	snapshot, known := d.walkIn(dice, label.Subject), d.delivered()
	d.mu.Unlock()
	switch roll := dice.IntN(5); {
	case roll == 0:
		label.Subject, label.Want = check.CatalogueSubject, "hash_no_coincide"
		body := fmt.Appendf(nil, `{"version": 2, "ventana": {"anioDesde": %d}, "versiones": {"tipohabitacion": 0, "paquete": 0, "extra": 0},
			"hash": %q, "catalogos": %s}`, rig.Year, strings.Repeat("0", 64), d.rates.latest().JSON())
		_, _ = d.link.Do(labelled(ctx, label), client.Request{Method: http.MethodPost, Path: rig.Aplicar, Body: body}) // the journal has the reply
		return
	case roll == 1:
		label.Want, snapshot.Reservation.State = "contrato", "Quizá"
	case roll == 2 && known != nil:
		label.Want, snapshot.PrivateID, snapshot.Version = "membresia_distinta", known.PrivateID, 1000000
		snapshot.Reservation.MemberNo = stranger
	case roll == 3: // as the stranger, whom no open mark can hold back
		label.Want, snapshot.Reservation.MemberNo, snapshot.Rooms[0].RoomTypeID = "catalogo_desconocido", stranger, 99
	default:
		label.Want, snapshot.Reservation.MemberNo = "membresia_no_localizada", "nadie"
	}
	_, _ = reservaciones.Push(labelled(ctx, label), d.link, snapshot) // the journal has the reply
}

// delivered returns a recent reservation that the portal has taken from the desk, or nil.
func (d *desk) delivered() *reservaciones.Snapshot {
	for _, f := range slices.Backward(d.folios) {
		if f.current.Version > 0 && f.record.Refusal == "" && !d.unsent[f.record.PrivateID] {
			return new(f.current)
		}
	}
	return nil
}

// supervise reports an incident of the desk's own, and asks how a reservation stands.
func (d *desk) supervise(ctx context.Context, dice *rand.Rand) {
	subject := d.journal.subject("note")
	note := client.Incident{Code: check.NoteCode, Cause: "simulacro", Subject: subject, Message: "Aviso de prueba."}
	_ = d.link.Report(labelled(ctx, check.Call{Kind: check.Note, Subject: subject}), note) // the journal has the reply
	d.mu.Lock()
	f := d.recent(dice)
	d.mu.Unlock()
	if f != nil {
		_, _ = reservaciones.States(labelled(ctx, check.Call{Subject: f.record.Subject}), d.link, []int64{f.record.PrivateID})
	}
}
