package backoffice

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/staff"
	"github.com/espejo-replica/espejo/reservaciones/internal/held"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

const (
	mostMatches = 10000
	mostMembers = 500
	// recentIDs is how many of the newest reservations are read for a folio that the history lacks, since the portal has no index on it.
	recentIDs = 10000
)

// search is one query on its way to its results.
type search struct {
	reads   *database.DB
	tx      *database.Tx
	now     time.Time
	matches []match
	staff.Results
}

func (o *Office) search(ctx context.Context, query staff.Query) (staff.Results, error) {
	if err := o.searching.Acquire(ctx, 1); err != nil {
		return staff.Results{}, err
	}
	defer o.searching.Release(1)
	s := search{reads: o.reads, tx: o.reads.Read(ctx), now: o.channel.Clock.Now()}
	err := s.run(ctx, query)
	if err != nil {
		return staff.Results{}, fmt.Errorf("search: %w", err)
	}
	if len(s.matches) > mostMatches {
		s.matches, s.Note = s.matches[:mostMatches], "Hay más: solo se muestran las primeras "+staff.Count(mostMatches, "", "reservaciones")+"."
	}
	page := staff.PageOf(s.matches, query.Paging)
	s.Position = page.Position
	s.Rows, err = linesOf(s.tx, page.Rows...)
	return s.Results, err
}

func (s *search) run(ctx context.Context, query staff.Query) error {
	text := strings.TrimSpace(query.Text)
	switch {
	case text != "":
	case query.Member != "":
		s.Heading = "Socio " + query.Member
		return s.byMemberNumber(query.Member)
	case query.Event != "":
		return s.byEvent(query)
	default:
		return s.latest()
	}
	s.Heading = "«" + text + "»"
	if label, digits, found := numberIn(text); found {
		return s.byNumber(ctx, label, digits)
	}
	if err := s.byMemberNumber(text); err != nil || len(s.matches) > 0 || s.Note != "" {
		return err
	}
	if days, shaped := dateIn(text, s.now); shaped {
		return s.byDate(days)
	}
	words := wordsOf(text)
	if len(words) > 1 && slices.Contains([]string{"socio", "socia", "membresia"}, words[0]) {
		_, number, _ := strings.Cut(text, " ")
		if err := s.byMemberNumber(number); err != nil || len(s.matches) > 0 || s.Note != "" {
			return err
		}
		return s.byName(words[1:])
	}
	return errors.Join(s.byName(words), s.byGuest(words))
}

var numberings = map[Numbering]struct {
	by   staff.Numbering
	name string
}{
	Folio: {staff.ByFolio, "folio"}, Private: {staff.ByPrivate, "id de recepción"},
	Portal: {staff.ByPortal, "id del portal"}, Mark: {staff.ByMark, "marca"},
}

// byNumber reads a bounded number of rows, unless nothing but an old folio can be meant.
func (s *search) byNumber(ctx context.Context, label, digits string) error {
	number, _ := strconv.Atoi(digits) // at most 18 digits
	switch label {
	case "socio", "socia", "membresia":
		return s.byMemberNumber(digits)
	case "folio":
		return s.byNumberings(ctx, number, Folio)
	case "marca":
		return s.byNumberings(ctx, number, Mark)
	}
	tried, unsure, err := s.cheapNumberings(number)
	if err == nil {
		err = s.byNumberings(ctx, number, tried...)
	}
	if numbered := len(s.matches); err == nil && label == "" {
		err = s.byMemberNumber(digits)
		s.Exact = s.Exact && len(s.matches) == numbered && s.Note == ""
	}
	switch {
	case err != nil || !unsure:
		return err
	case len(s.matches) == 0 && s.Note == "":
		return s.byNumberings(ctx, number, Folio)
	}
	s.Exact, s.OldFolio = false, number
	return nil
}

// cheapNumberings leaves out the folio if looking for it would scan the portal's table. It then adds the newest
// reservations that have that folio, and tells whether there are older ones.
func (s *search) cheapNumberings(number int) (tried []Numbering, unsure bool, err error) {
	recorded, unread := history.HasFolio(s.tx, number)
	waiting, unheld := held.WithFolio(s.tx, s.now, number)
	if err := errors.Join(unread, unheld); err != nil || recorded || len(waiting) > 0 {
		return Numberings, false, err
	}
	var older []int
	if err := s.tx.Model(&store.Header{}).Order("idReservacion DESC").Offset(recentIDs).Limit(1).Pluck("idReservacion", &older).Error; err != nil || len(older) == 0 {
		return Numberings, false, err
	}
	err = s.add("Es su folio.", s.tx.Model(&store.Header{}).Select("idReservacion AS id").Where("idReservacion > ? AND reservacionNoPrivado = ?", older[0], number))
	return []Numbering{Private, Portal, Mark}, len(s.matches) == 0, err
}

func (s *search) byNumberings(ctx context.Context, number int, tried ...Numbering) error {
	found, err := Find(ctx, s.reads, s.now, number, tried...)
	for _, d := range found {
		var names []string
		for _, numbering := range d.FoundAs {
			names = append(names, numberings[numbering].name)
		}
		m := matchOf(d)
		m.Why = "Es su " + strings.Join(names, " y su ") + "."
		s.include(m)
	}
	s.Exact = len(s.matches) == 1
	return err
}

func matchOf(d Dossier) match {
	return match{ID: orZero(d.ID), Pointer: int(orZero(d.Pointer)), Folio: orZero(d.Folio), Member: orZero(d.Member)}
}

func (s *search) byMemberNumber(number string) error {
	member, err := store.FindMember(s.tx, number)
	if errors.Is(err, store.ErrNotFound) {
		waiting, err := held.Awaiting(s.tx, s.now, held.ForMember(number))
		s.includeHeld("Espera a que ese socio exista en el portal.", waiting)
		return errors.Join(err, s.addRefused(number))
	}
	if err != nil {
		return err
	}
	return s.byMembers(member)
}

func (s *search) byName(typed []string) error {
	var (
		named []store.Member
		row   store.Member
	)
	if len(typed) == 0 {
		return nil
	}
	err := database.Each(s.tx, "SELECT "+members.Listed+" FROM "+members.Table, nil, members.Targets(&row), func() {
		if namedBy(row.Name.String, typed) {
			named = append(named, row)
		}
	})
	if len(named) > mostMembers {
		return staff.Refusal("Hay " + staff.Count(len(named), "socio", "socios") + " con ese nombre. Escriba también un apellido, o el número de socio.")
	}
	if err != nil || len(named) == 0 {
		return err
	}
	return s.byMembers(named...)
}

// byMembers gives what is held for them, and then their reservations, latest arrival first.
func (s *search) byMembers(people ...store.Member) error {
	ids, numbers := make([]int, len(people)), make([]string, len(people))
	for i, p := range people {
		ids[i], numbers[i] = p.ID, p.Number
	}
	before := len(s.matches)
	waiting, err := held.OfMembers(s.tx, s.now, numbers)
	if err != nil {
		return err
	}
	s.includeHeld("Recepción envió datos que no se han aplicado.", waiting)
	err = errors.Join(s.add("", s.stays().Where("idMembresia IN "+database.List(ids))), s.addRefused(numbers...))
	if len(s.matches) == before && len(people) == 1 && before == 0 {
		s.Note = staff.Identity{Member: people[0].Number, Name: people[0].Name.String}.Owner() + " no tiene reservaciones en el portal."
	}
	return err
}

// addRefused adds what the front desk sent for some members and never got in.
func (s *search) addRefused(numbers ...string) error {
	refused, err := history.RefusedOf(s.tx, numbers)
	found := make([]match, len(refused))
	for i, each := range refused {
		found[i] = sighted(each)
		found[i].Why = "Recepción la envió, y no se aplicó."
	}
	s.include(found...)
	return err
}

// byGuest reads every guest's name, as byName does every member's.
func (s *search) byGuest(typed []string) error {
	if len(typed) == 0 || portal.SchemaOf(s.tx).Limits().Column(portal.Reservations, "beneficiarioNombreCompleto").Absent {
		return nil
	}
	var (
		found []match
		m     match
		name  string
	)
	err := database.Each(s.tx, "SELECT idReservacion, idReservacionPrivado, beneficiarioNombreCompleto FROM rsv_reservacion"+
		" WHERE beneficiarioNombreCompleto <> '' ORDER BY idReservacion DESC", nil, []any{&m.ID, &m.Pointer, &name}, func() {
		if m.Why = "A nombre de " + name + "."; len(found) <= mostMatches && namedBy(name, typed) {
			found = append(found, m)
		}
	})
	s.include(found...)
	return err
}

func (s *search) byDate(days []string) error {
	if days == nil {
		return staff.Refusal("Esa fecha no existe. Escriba primero el día: 12/03/2027, o 12 de marzo.")
	}
	if s.Heading = "Llegan, están o salen el " + staff.Day(days[0]); len(days) > 1 {
		s.Heading += ", o ese día de un año posterior"
	}
	during := s.tx.DB
	for _, day := range days {
		during = during.Or("reservacionFechaLlegada <= ? AND reservacionFechaSalida >= ?", day, day)
	}
	return s.add("", s.stays().Where(during))
}

func (s *search) stays() *gorm.DB {
	return s.tx.Model(&store.Header{}).Select("idReservacion AS id, idReservacionPrivado AS pointer").Order("reservacionFechaLlegada DESC, idReservacion DESC")
}

func (s *search) includeHeld(why string, waiting []held.Summary) {
	found := make([]match, len(waiting))
	for i, each := range waiting {
		found[i] = heldMatch(each)
		found[i].Why = why
	}
	slices.SortFunc(found, func(a, b match) int { return b.Pointer - a.Pointer })
	s.include(found...)
}

// add appends the matches of a query, less those that are there already.
func (s *search) add(why string, query *gorm.DB) error {
	var found []match
	if err := query.Limit(mostMatches + 1).Scan(&found).Error; err != nil {
		return err
	}
	for i := range found {
		found[i].Why = why
	}
	s.include(found...)
	return nil
}

func (s *search) include(found ...match) {
	ids, pointers := map[int]bool{}, map[int]bool{}
	seen := func(m match) bool {
		repeated := m.ID != 0 && ids[m.ID] || m.Pointer != 0 && pointers[m.Pointer]
		ids[m.ID], pointers[m.Pointer] = true, true
		return repeated
	}
	s.matches = slices.DeleteFunc(append(s.matches, found...), seen)
}
