package backoffice

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/staff"
	"github.com/espejo-replica/espejo/reservaciones/internal/held"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
	"github.com/espejo-replica/espejo/reservaciones/internal/standing"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// match is a reservation that a list will show. If it is not in the portal, these are all that is known of it.
type match struct {
	ID      int
	Pointer int
	Folio   int64
	Member  string
	Why     string `gorm:"-"`
}

func sighted(s history.Sighting) match {
	return match{ID: s.ID, Pointer: s.Pointer, Folio: s.Folio, Member: s.Member}
}

func heldMatch(s held.Summary) match {
	return match{Pointer: s.Pointer, Folio: orZero(s.Folio), Member: s.Member}
}

var (
	members = database.ModelOf[store.Member]("ID", "Number", "Name")

	reservationStates = map[string]staff.Label{
		store.Pending: {Text: "Pendiente", Tone: staff.Caution}, store.Reserved: {Text: "Reservada", Tone: staff.Good},
		store.Cancelled: {Text: "Cancelada"}, store.Rejected: {Text: "Rechazada", Tone: staff.Bad},
	}
	notInPortal = staff.Label{Text: "No está en el portal", Tone: staff.Bad}
)

// labelOf gives a stored word as it is if it has no label.
func labelOf[Word ~string](labels map[Word]staff.Label, word Word) staff.Label {
	return cmp.Or(labels[word], staff.Label{Text: string(word)})
}

// linesOf describes matches, in their order and in a few statements.
func linesOf(tx *database.Tx, matches ...match) ([]staff.Line, error) {
	var (
		ids, pointers, owners []int
		numbers               = []string{}
		headers               []store.Header
		people                []store.Member
	)
	for _, m := range matches {
		if ids = append(ids, m.ID); m.ID == 0 {
			pointers = append(pointers, m.Pointer)
		}
		if m.Member != "" && !slices.ContainsFunc([]rune(m.Member), func(r rune) bool { return r > '~' }) { // any character set can compare it
			numbers = append(numbers, m.Member)
		}
	}
	err := listed.Query(tx.DB).Where("idReservacion IN " + database.List(ids) + " OR idReservacionPrivado IN " + database.List(pointers)).Find(&headers).Error
	for _, h := range headers {
		owners = append(owners, h.MemberID)
	}
	if err == nil {
		err = members.Query(tx.DB).Where("idMembresia IN "+database.List(owners)+" OR membresiaNo IN ?", numbers).Find(&people).Error
	}
	if err != nil {
		return nil, fmt.Errorf("describe reservations: %w", err)
	}
	states, err := statesOf(tx, headers)
	if err != nil {
		return nil, err
	}
	lines := make([]staff.Line, len(matches))
	for i, m := range matches {
		h := first(headers, func(h store.Header) bool {
			return h.ID == m.ID || m.ID == 0 && m.Pointer != 0 && int(h.Pointer) == m.Pointer
		})
		if h.ID == 0 {
			lines[i] = m.absent(first(people, func(p store.Member) bool { return store.SameNumber(p.Number, m.Member) }).Name.String)
			continue
		}
		owner := first(people, func(p store.Member) bool { return p.ID == h.MemberID })
		lines[i] = staff.Line{
			Identity: staff.Identity{Ref: staff.Ref{By: staff.ByPortal, Number: h.ID}, Folio: h.Number.Int64, Member: owner.Number, Name: owner.Name.String},
			State:    states[h.ID], Stay: staff.Stay(h.Arrival, h.Departure), Amount: staff.Money(h.Amount.String()), Why: m.Why,
		}
	}
	return lines, nil
}

// statesOf tells apart, by portal id, the bookings that the portal's one word would not.
func statesOf(tx *database.Tx, headers []store.Header) (map[int]staff.Label, error) {
	var unconfirmed, failed []int
	states := map[int]staff.Label{}
	for _, h := range headers {
		if states[h.ID] = labelOf(reservationStates, h.State); h.State != store.Reserved {
			unconfirmed = append(unconfirmed, h.ID)
		}
	}
	if unconfirmed == nil {
		return states, nil
	}
	sold, err := sales.Load(tx, unconfirmed...)
	if err == nil {
		err = tx.Model(&store.Header{}).Where("idReservacion IN "+database.List(unconfirmed)+" AND reservacionEstado = ? AND "+outbox.HasMark(outbox.Failed), store.Pending).
			Pluck("idReservacion", &failed).Error
	}
	for id, s := range sold {
		if s.Stage() == standing.Held {
			states[id] = staff.Label{Text: "Apartada", Tone: staff.Caution}
		} else if s.Stage() == standing.Cancelled && s.Tracking.Expired {
			states[id] = staff.Label{Text: "Vencida"}
		}
	}
	for _, id := range failed {
		states[id] = staff.Label{Text: "En error", Tone: staff.Bad}
	}
	return states, err
}

func (m match) absent(name string) staff.Line {
	ref := staff.Ref{By: staff.ByPortal, Number: m.ID}
	if m.ID == 0 {
		ref = staff.Ref{By: staff.ByPrivate, Number: m.Pointer}
	}
	return staff.Line{Identity: staff.Identity{Ref: ref, Folio: m.Folio, Member: m.Member, Name: name}, State: notInPortal, Why: m.Why}
}

func lineOf(tx *database.Tx, m match) (staff.Line, error) {
	lines, err := linesOf(tx, m)
	if err != nil {
		return staff.Line{}, err
	}
	return lines[0], nil
}

// first is zero if no row is wanted.
func first[Row any](rows []Row, wanted func(Row) bool) (row Row) {
	if i := slices.IndexFunc(rows, wanted); i >= 0 {
		return rows[i]
	}
	return row
}

func orZero[T any](value *T) T { return *cmp.Or(value, new(T)) }

func (o *Office) identify(ctx context.Context, refs []staff.Ref) ([]staff.Identity, error) {
	if len(refs) > staff.MostRefs {
		return nil, httpx.ErrContract
	}
	tx := o.reads.Read(ctx)
	matches, err := matchesOf(tx, o.channel.Clock.Now(), refs)
	if err != nil {
		return nil, fmt.Errorf("identify reservations: %w", err)
	}
	lines, err := linesOf(tx, matches...)
	identities := make([]staff.Identity, len(lines))
	for i, line := range lines {
		if line.State != notInPortal || line.Folio != 0 || line.Member != "" {
			identities[i] = line.Identity
		}
	}
	return identities, err
}

// matchesOf follows marks to their reservations, and adds what was last sent under each private id.
func matchesOf(tx *database.Tx, now time.Time, refs []staff.Ref) ([]match, error) {
	numbers := map[staff.Numbering][]int{}
	for _, ref := range refs {
		numbers[ref.By] = append(numbers[ref.By], ref.Number)
	}
	owners, unmarked := outbox.Owners(tx, numbers[staff.ByMark]...)
	waiting, unheld := held.Under(tx, now, numbers[staff.ByPrivate])
	stored, unseen := history.LastUnder(tx, numbers[staff.ByPrivate])
	if err := cmp.Or(unmarked, unheld, unseen); err != nil {
		return nil, err
	}
	matches, sent := make([]match, len(refs)), map[int]match{}
	for _, s := range stored {
		sent[s.Pointer] = match{Pointer: s.Pointer, Folio: s.Folio, Member: s.Member}
	}
	for _, s := range waiting {
		sent[s.Pointer] = heldMatch(s)
	}
	for i, ref := range refs {
		switch ref.By {
		case staff.ByPortal:
			matches[i].ID = ref.Number
		case staff.ByMark:
			matches[i].ID = owners[ref.Number]
		case staff.ByPrivate:
			matches[i] = cmp.Or(sent[ref.Number], match{Pointer: ref.Number})
		}
	}
	return matches, nil
}
