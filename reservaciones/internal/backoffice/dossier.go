package backoffice

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/reservaciones/internal/account"
	"github.com/espejo-replica/espejo/reservaciones/internal/held"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
	"github.com/espejo-replica/espejo/reservaciones/internal/requests"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
	"github.com/espejo-replica/espejo/reservaciones/internal/standing"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// Numbering is one of the four ways to name a reservation.
type Numbering string

// The numberings, named as their flags.
const (
	Folio   Numbering = "folio"
	Private Numbering = "private"
	Portal  Numbering = "portal"
	Mark    Numbering = "mark"
)

// Numberings is all of them, in the order in which a bare number is tried.
var Numberings = []Numbering{Folio, Private, Portal, Mark}

// Dossier is a reservation with all that concerns it. One that is not in the portal has only numbers, Held and History.
type Dossier struct {
	Summary
	Master      *string            `json:"maestro"`
	Version     *int               `json:"replicaVersion"`
	Beneficiary *string            `json:"beneficiario"`
	Notes       *string            `json:"notas"`
	Rooms       []Room             `json:"habitaciones"`
	Sale        *Sale              `json:"venta"`
	Payments    []sales.StaffLine  `json:"pagos"`
	Mark        *outbox.Entry      `json:"marca"`
	OlderMarks  []outbox.Entry     `json:"marcasAnteriores"`
	Held        *held.Summary      `json:"retenida"`
	Requests    []requests.Request `json:"solicitudes"`
	History     []history.Record   `json:"historial"`

	Stage standing.Stage `json:"-"`
	// FoundAs are the numberings in which it has the number that was asked for.
	FoundAs []Numbering `json:"-"`
}

// Sale is how a booking of the member API stands.
type Sale struct {
	// Payment is nil if it is paid at the desk.
	Payment   *account.State `json:"pago"`
	Paid      string         `json:"pagado"`
	Due       string         `json:"saldo"`
	ToReturn  string         `json:"porDevolver"`
	HeldUntil *time.Time     `json:"apartadaHasta"`
	Expired   bool           `json:"vencida"`
}

// Find gives the reservations that have a number in any of some numberings, as of one instant and dated in the zone of now.
func Find(ctx context.Context, db *database.DB, now time.Time, number int, numberings ...Numbering) (found []Dossier, err error) {
	err = db.Snapshot(ctx, func(tx *database.Tx) error {
		var seen []history.Story
		for _, numbering := range numberings {
			stories, err := storiesOf(tx, now, numbering, number)
			if err != nil {
				return err
			}
			for _, story := range stories {
				at := slices.IndexFunc(seen, story.Same)
				if at < 0 {
					d, err := gather(tx, now, story)
					if err != nil {
						return err
					}
					at, seen, found = len(seen), append(seen, story), append(found, d)
				}
				found[at].FoundAs = append(found[at].FoundAs, numbering)
			}
		}
		return nil
	})
	return found, err
}

func storiesOf(tx *database.Tx, now time.Time, numbering Numbering, number int) (stories []history.Story, err error) {
	archive := history.Archive{Tx: tx, Zone: now.Location()}
	var waiting []held.Summary // a held snapshot may outlast its history
	switch numbering {
	case Folio:
		if stories, err = archive.ByFolio(int64(number)); err == nil && len(stories) == 0 {
			waiting, err = held.WithFolio(tx, now, number)
		}
	case Private:
		var snapshot *held.Summary
		if stories, err = archive.ByPointer(store.Pointer(number)); err == nil && len(stories) == 0 {
			snapshot, err = held.Of(tx, now, store.Pointer(number))
		}
		if snapshot != nil {
			waiting = append(waiting, *snapshot)
		}
	case Portal:
		return archive.ByID(number)
	case Mark:
		owners, err := outbox.Owners(tx, number)
		if err != nil {
			return nil, err
		}
		return archive.ByID(owners[number])
	}
	for _, snapshot := range waiting {
		numbers := history.Numbers{Pointer: store.Pointer(snapshot.Pointer), Member: snapshot.Member}
		if snapshot.Folio != nil {
			numbers.Folio = sql.NullInt64{Int64: *snapshot.Folio, Valid: true}
		}
		stories = append(stories, history.Story{Numbers: numbers})
	}
	return stories, err
}

func gather(tx *database.Tx, now time.Time, story history.Story) (d Dossier, err error) {
	d = Dossier{Stage: standing.Gone, Summary: named(story.Numbers), History: story.Records}
	if story.Pointer != 0 {
		if d.Held, err = held.Of(tx, now, story.Pointer); err != nil {
			return d, err
		}
	}
	if !story.Live {
		return d, nil
	}
	found, err := store.Load(tx, story.ID)
	if err != nil {
		return d, err
	}
	r := found[0] // the story was read in the same snapshot
	d.Summary, d.Master, d.Version, d.Rooms = summaryOf(r.Header, r.MemberNumber), &r.Master, &r.Version, roomsOf(r)
	d.Beneficiary, d.Notes = unlessZero(r.Beneficiary.String), unlessZero(r.Notes.String)

	sold, err := sales.Load(tx, r.ID)
	if err != nil {
		return d, err
	}
	facts := r.Facts()
	if s, found := sold[r.ID]; found {
		a := s.Account()
		d.Payments, facts.Unoffered = s.Lines(now.Location()), s.MarkID == 0
		d.Sale = &Sale{unlessZero(a.State), a.Paid.String(), a.Due.String(), a.ToReturn.String(), s.HeldUntil(now.Location()), s.Tracking.Expired}
	}
	marks, err := outbox.MarksOf(tx, r.ID)
	if err != nil {
		return d, err
	}
	if last := len(marks) - 1; last >= 0 {
		d.Mark, d.OlderMarks = &marks[last], marks[:last]
		facts.Mark, facts.Attempts = d.Mark.State, d.Mark.Attempts
	}
	d.Stage = standing.Of(facts)
	d.Requests, err = requests.Of(tx, now.Location(), r.ID)
	return d, err
}

func unlessZero[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}
