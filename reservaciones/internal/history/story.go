package history

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// Record is an entry as it is read back.
type Record struct {
	At      time.Time `json:"fecha"`
	Kind    Kind      `json:"tipo"`
	Actor   Actor     `json:"actor"`
	Reason  *string   `json:"motivo"`
	Changes []Change  `json:"cambios"`

	id      int
	numbers Numbers
	creates bool
}

// Change finds the change of a field.
func (r Record) Change(field string) (Change, bool) {
	at := slices.IndexFunc(r.Changes, func(c Change) bool { return c.Field == field })
	if at < 0 {
		return Change{}, false
	}
	return r.Changes[at], true
}

// releases tells whether the entry took its private id away from its reservation.
func (r Record) releases() bool {
	change, found := r.Change("idReservacionPrivado")
	return found && change.After == nil
}

// Story is the history of one reservation. No number is enough to gather it: a refusal may have only a
// private id, unlink frees that id for another, and after a restore a portal id is given again.
type Story struct {
	// Numbers are the reservation's own, or the last that are known. One that was only refused has no ID.
	Numbers
	// Live is set if the reservation is in the portal.
	Live    bool
	Records []Record
}

// Same tells whether two stories are of one reservation.
func (s Story) Same(other Story) bool {
	if s.Live || other.Live {
		return s.Live == other.Live && s.ID == other.ID
	}
	return s.ID == other.ID && s.Pointer == other.Pointer
}

// add takes the reservation's numbers from an entry. A refusal's are only those of the message.
func (s *Story) add(r Record) {
	s.Records = append(s.Records, r)
	if r.Kind == Refused && s.MemberID != 0 {
		return
	}
	if s.Numbers = r.numbers; r.releases() {
		s.Pointer = 0
	}
}

// admits tells whether an entry under the story's portal id can be of the same reservation. Espejo
// does not see PHP make a reservation, so a private id or a member that changed by itself means another one.
func (s *Story) admits(r Record) bool {
	_, relinked := r.Change("idReservacionPrivado")
	_, moved := r.Change("idMembresia")
	switch {
	case r.creates:
		return false
	case r.Kind == Refused, s.MemberID == 0, r.numbers.MemberID == 0:
		return true
	case s.Pointer != 0:
		return s.Pointer == r.numbers.Pointer || relinked && s.MemberID == r.numbers.MemberID
	}
	return moved || s.MemberID == r.numbers.MemberID
}

// Archive finds stories. Its transaction should be a snapshot.
type Archive struct {
	Tx   *database.Tx
	Zone *time.Location
}

// ByID gives the story of the reservation that has a portal id, or had it last.
func (a Archive) ByID(id int) ([]Story, error) {
	return a.pick(id, func(Story) bool { return true })
}

// ByPointer gives the story of the reservation that has a private id, is being refused under it, or had it last.
func (a Archive) ByPointer(pointer store.Pointer) ([]Story, error) {
	holders, err := a.live("idReservacionPrivado = ?", pointer)
	if err != nil {
		return nil, err
	}
	if len(holders) > 0 {
		return a.ByID(holders[0].ID)
	}
	all, err := a.records("h.idReservacionPrivado = ?", pointer)
	if err != nil || len(all) == 0 {
		return nil, err
	}
	spans := spansOf(all)
	last := spans[len(spans)-1]
	if last.owner != nil {
		return a.holding(last.owner.numbers.ID, last.owner.id)
	}
	var story Story
	for _, r := range last.records {
		known := story.Numbers
		story.add(r)
		story.Folio, story.Member = cmp.Or(story.Folio, known.Folio), cmp.Or(story.Member, known.Member)
	}
	err = a.addLoose(&story)
	return []Story{story}, err
}

// ByFolio gives the stories of the reservations that have a folio, or else of those that had it.
// It scans the portal's table only for a folio that the history lacks.
func (a Archive) ByFolio(folio int64) (stories []Story, err error) {
	var leads []row
	err = a.Tx.Select("MAX(id) AS id, idReservacion, idReservacionPrivado, MIN(evento) AS evento").Where("reservacionNo = ?", folio).
		Group("idReservacion, idReservacionPrivado, evento < 0").Order("1").Find(&leads).Error
	if err != nil {
		return nil, fmt.Errorf("find the folio: %w", err)
	}
	for _, lead := range leads {
		var found []Story
		if lead.Event == noEvent {
			found, err = a.ByPointer(lead.Pointer)
		} else {
			found, err = a.holding(int(lead.ReservationID.Int64), lead.ID)
		}
		if err != nil {
			return nil, err
		}
		stories = Merge(stories, found...)
	}
	if len(leads) == 0 {
		return a.unrecorded(folio)
	}
	formerly := func(s Story) bool { return s.Folio.Int64 != folio || s.ID != 0 && !s.Live }
	if present := slices.DeleteFunc(slices.Clone(stories), formerly); len(present) > 0 {
		return present, nil
	}
	return stories, nil
}

// mostMatches bounds the work for a folio that PHP gave to very many.
const mostMatches = 100

func (a Archive) unrecorded(folio int64) (stories []Story, err error) {
	holders, err := a.live("reservacionNoPrivado = ?", folio)
	for _, holder := range holders {
		found, err := a.ByID(holder.ID)
		if err != nil {
			return nil, err
		}
		stories = append(stories, found...)
	}
	return stories, err
}

// Merge adds the stories that are not there yet.
func Merge(stories []Story, more ...Story) []Story {
	for _, story := range more {
		if !slices.ContainsFunc(stories, story.Same) {
			stories = append(stories, story)
		}
	}
	return stories
}

// holding gives the story that an entry under a portal id belongs to.
func (a Archive) holding(id, entry int) ([]Story, error) {
	return a.pick(id, func(s Story) bool {
		return slices.ContainsFunc(s.Records, func(r Record) bool { return r.id == entry })
	})
}

// pick gives the last wanted one of the reservations that have had a portal id.
func (a Archive) pick(id int, wanted func(Story) bool) ([]Story, error) {
	records, err := a.records("h.idReservacion = ?", id)
	if err != nil {
		return nil, err
	}
	holders, err := a.live("idReservacion = ?", id)
	if err != nil {
		return nil, err
	}
	var stories []Story
	storyOf := func(r Record) *Story {
		if len(stories) == 0 || !stories[len(stories)-1].admits(r) {
			stories = append(stories, Story{})
		}
		return &stories[len(stories)-1]
	}
	for _, r := range records {
		storyOf(r).add(r)
	}
	for _, holder := range holders {
		now := Of(holder, "")
		story := storyOf(Record{numbers: now})
		story.Numbers, story.Live = now, true
	}
	for _, story := range slices.Backward(stories) {
		if wanted(story) {
			err := a.addLoose(&story)
			return []Story{story}, err
		}
	}
	return nil, nil
}

// span is the entries under a private id while it named one reservation. owner is the last with that one's portal id.
type span struct {
	records []Record
	owner   *Record
}

func spansOf(records []Record) []span {
	var spans []span
	ended := true
	for _, r := range records {
		if !ended && r.numbers.ID != 0 {
			owner := spans[len(spans)-1].owner
			ended = owner != nil && (r.creates || owner.numbers.ID != r.numbers.ID)
		}
		if ended {
			spans = append(spans, span{})
		}
		last := &spans[len(spans)-1]
		if last.records = append(last.records, r); r.numbers.ID != 0 {
			last.owner = &r
		}
		ended = r.releases()
	}
	return spans
}

// addLoose adds the entries that lack the story's portal id: those made while it had their
// private id or was about to get it, and the refusals of its own private id and folio.
func (a Archive) addLoose(story *Story) error {
	own, pointers := map[int]bool{}, []store.Pointer{story.Pointer}
	for _, r := range story.Records {
		own[r.id], pointers = true, append(pointers, r.numbers.Pointer)
	}
	slices.Sort(pointers)
	for _, pointer := range slices.Compact(pointers) {
		if pointer == 0 {
			continue
		}
		records, err := a.records("h.idReservacionPrivado = ?", pointer)
		if err != nil {
			return err
		}
		for _, s := range spansOf(records) {
			mine := s.owner == nil && pointer == story.Pointer && (story.Live || story.ID == 0) || s.owner != nil && own[s.owner.id]
			for _, r := range s.records {
				named := r.Kind == Refused && pointer == story.Pointer && story.Folio.Valid && r.numbers.Folio == story.Folio
				if !own[r.id] && (named || mine && r.numbers.ID == 0) {
					story.Records = append(story.Records, r)
				}
			}
		}
	}
	slices.SortFunc(story.Records, func(a, b Record) int { return cmp.Compare(a.id, b.id) })
	return nil
}

func (a Archive) live(condition string, number any) (headers []store.Header, err error) {
	if err := numbered.Query(a.Tx.DB).Where(condition, number).Limit(mostMatches).Find(&headers).Error; err != nil {
		return nil, fmt.Errorf("find the reservation: %w", err)
	}
	return headers, nil
}

func (a Archive) records(condition string, number any) ([]Record, error) {
	var rows []row
	if err := withMembers(a.Tx, "h.*").Where(condition, number).Order("h.id").Find(&rows).Error; err != nil {
		return nil, fmt.Errorf("read the history: %w", err)
	}
	records := make([]Record, len(rows))
	for i, r := range rows {
		changes, err := parseChanges(r.Changes)
		if err != nil {
			return nil, err
		}
		records[i] = Record{
			At: Time(r.At, a.Zone), Kind: r.Kind, Actor: r.Actor, Changes: changes, id: r.ID, creates: r.Creates,
			numbers: Numbers{int(r.ReservationID.Int64), r.Pointer, r.Folio, r.MemberID, cmp.Or(r.Member, r.MemberNow)},
		}
		if r.Reason != "" {
			records[i].Reason = &r.Reason
		}
	}
	return records, nil
}
