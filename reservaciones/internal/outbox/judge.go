package outbox

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/judge"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/payload"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// sameItem leaves out what a verdict or another poll may have changed since PHP answered.
var sameItem = judge.Comparison{
	Values: true, Ignored: []string{"intento", "reservacionEstado"},
	IDs: []string{"idReservacionHabitacionPaquete", "idReservacionHabitacionExtra", "idReservacionHabitacion"},
}

// mostOffers bounds the bookings that a Judge remembers.
const mostOffers = 1000

// Judge judges one exchange at a time. It remembers the bookings that PHP handed out, to see what their verdicts change.
type Judge struct {
	Reverse bool
	offered map[int]store.Reservation // by mark
}

// Poll compares each booking that PHP handed out with the item that Espejo would have.
func (j *Judge) Poll(c judge.Case) (findings []judge.Finding, overtaken error) {
	if _, _, err := parsePoll(c.Request.URL.RawQuery); err != nil || !c.Accepted() {
		return c.Refusing(cmp.Or[error](err, judge.ErrRefused))
	}
	findings = judge.Shape(c, httpx.OK("", "", jsontext.Value(appendItems(nil, nil))))
	for _, theirs := range c.Items() {
		id, _ := strconv.Atoi(judge.Text(theirs, "idReplicacion"))
		mark, stored, err := readMarked(c.Tx, id)
		if err != nil && !errors.Is(err, ErrNoMark) {
			return findings, err
		}
		if len(j.offered) == 0 || len(j.offered) >= mostOffers {
			j.offered = map[int]store.Reservation{}
		}
		if mark.Open() {
			j.offered[id] = stored
		}
		ours, fault := render(mark, booking{Reservation: stored})
		switch {
		case stored.Version > 0:
			overtaken = judge.ErrOvertaken
		case fault != "":
			findings = append(findings, judge.FirstIn("idReplicacion", id, []judge.Finding{{
				Kind: judge.Reply, Detail: "PHP handed out an item that Espejo would not: its mark or member is missing, or a value is empty or out of range",
				Remedy: []string{"check that the item has idReplicacion, and mend that reservation's rows"},
			}})...)
		default:
			findings = append(findings, judge.FirstIn("idReplicacion", id, sameItem.Compare("data.items[]", theirs, ours))...)
		}
	}
	return findings, overtaken
}

// readMarked gives a mark and its reservation, which has no id if it is gone.
func readMarked(tx *database.Tx, markID int) (Mark, store.Reservation, error) {
	mark, err := newest(markModel.Query(tx.DB).Where("idReplicacion = ?", markID))
	if err != nil {
		return mark, store.Reservation{}, err
	}
	found, err := store.Load(tx, mark.ReservationID)
	if len(found) == 0 {
		return mark, store.Reservation{}, err
	}
	return mark, found[0], err
}

// Verdict applies a verdict to the booking as it was handed out, and expects the rows that PHP left.
func (j *Judge) Verdict(c judge.Case) ([]judge.Finding, error) {
	sent := verdict{mapped: j.Reverse}
	findings, err := j.verdict(c, &sent)
	return judge.FirstIn("idReplicacion", sent.markID, findings), err
}

func (j *Judge) verdict(c judge.Case, v *verdict) ([]judge.Finding, error) {
	if err := payload.Read(c.Body, &verdictShape, v, c.Limits, c.At.Location()); err != nil {
		return c.Refusing(err)
	}
	mark, stored, err := readMarked(c.Tx, v.markID)
	switch {
	case errors.Is(err, ErrNoMark), err == nil && stored.ID != v.reservationID:
		return c.Refusing(errUnknownMark)
	case err != nil:
		return nil, err
	case !c.Accepted():
		return nil, judge.ErrRefused
	case stored.Version > 0:
		return nil, judge.ErrOvertaken
	}
	wanted, seen := j.offered[v.markID]
	if delete(j.offered, v.markID); !seen {
		wanted = asOffered(stored)
	}
	state := closesAs[v.word]
	switch state {
	case Replicated:
		wanted.Header = v.accepted(wanted.Header)
		wanted.Rooms, _ = mapRooms(wanted.Rooms, v.mapping)
	case NoRooms:
		wanted.State = store.Rejected
	}
	fields := history.Diff(&stored, &wanted).With("replicacionEstado", mark.State, state).Fields()
	unwritten, err := c.Unwritten(stored.ID)
	return slices.Concat(judge.Shape(c, httpx.OK("", "", settled{v.markID, v.reservationID, state})), judge.InRows(fields...), unwritten), err
}

// asOffered stands in for a booking whose hand-out was not seen. All that is known is that it had a room.
func asOffered(left store.Reservation) store.Reservation {
	if len(left.Rooms) > 0 && !slices.ContainsFunc(left.Rooms, func(room store.Room) bool { return room.State == store.Active }) {
		left.Rooms = slices.Clone(left.Rooms)
		left.Rooms[0].State = store.Active
	}
	return left
}
