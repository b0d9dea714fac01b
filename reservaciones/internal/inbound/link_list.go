package inbound

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/reservaciones/internal/desklist"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// linkRows is how many links one transaction makes, so that the channel goes on beside it.
const linkRows = 100

// Pairing is what LinkList did, or would do, with each row of the front desk's list.
type Pairing struct {
	Linked []Link `json:"enlazadas"`
	// Known counts the rows whose id the portal had already.
	Known int `json:"yaEnlazadas"`
	// Missing holds the rows that are like nothing in the portal, and so can be sent.
	Missing []store.Pointer `json:"sinPareja"`
	Doubts  []Doubt         `json:"porRevisar"`
}

// Doubt is a row that a person must settle.
type Doubt struct {
	Pointer store.Pointer `json:"idReservacionPrivado"`
	// Candidates are the portal's reservations without a pointer that have its member and dates.
	Candidates []int  `json:"candidatas"`
	Reason     string `json:"motivo"`
}

// stay is what the two systems' reservations are paired by.
type stay struct{ member, arrival, departure string }

func stayOf(member, arrival, departure string) stay {
	return stay{foldMember(member), arrival, departure}
}

func foldMember(number string) string { return strings.ToLower(strings.TrimSpace(number)) }

func ownStay(r store.Reservation) stay { return stayOf(r.MemberNumber, r.Arrival, r.Departure) }

// LinkList links the pairs whose member and dates are unique among the unlinked reservations of both
// sides. It works in batches. If it is cut short, running it again finishes it.
func (o Operator) LinkList(ctx context.Context, rows []desklist.Row, dryRun bool) (Pairing, error) {
	var portal sides
	if err := o.DB.Snapshot(ctx, func(tx *database.Tx) error { return portal.read(tx, rows) }); err != nil {
		return Pairing{}, err
	}
	result, pairs := portal.pair(rows)
	slices.SortFunc(pairs, func(a, b pair) int { return cmp.Compare(a.ID, b.ID) })
	for batch := range slices.Chunk(pairs, linkRows) {
		var done Pairing
		if err := o.DB.Write(ctx, func(tx *database.Tx) (err error) {
			done, err = o.linkBatch(tx, batch, dryRun)
			return err
		}); err != nil {
			return Pairing{}, fmt.Errorf("stopped after %d reservations; run it again to finish: %w", len(result.Linked), err)
		}
		result.Linked, result.Doubts = append(result.Linked, done.Linked...), append(result.Doubts, done.Doubts...)
	}
	return result, nil
}

// pair is a link, and the stay for which it is wanted.
type pair struct {
	Link
	stay stay
}

func (o Operator) linkBatch(tx *database.Tx, pairs []pair, dryRun bool) (done Pairing, err error) {
	for _, p := range pairs {
		l := linking{Operator: o, Link: p.Link, tx: tx}
		if err = l.check(false); err == nil && (l.stored.State != store.Reserved || ownStay(l.stored) != p.stay) {
			err = cannotLink("reservation %d is not confirmed for those dates, but %s from %s to %s", p.ID, l.stored.State, l.stored.Arrival, l.stored.Departure)
		}
		if refusal, refused := errors.AsType[linkError](err); refused {
			done.Doubts = append(done.Doubts, Doubt{p.Pointer, []int{p.ID}, refusal.Error()})
			continue
		}
		if err == nil && !dryRun {
			err = l.write()
		}
		if err != nil {
			return done, err
		}
		done.Linked = append(done.Linked, p.Link)
	}
	return done, nil
}

// sides is what the portal has to set beside the list.
type sides struct {
	members  map[string]bool
	unlinked map[stay][]int // those still pending too, since a row may be one of them
	inUse    map[store.Pointer]bool
}

func (s *sides) read(tx *database.Tx, rows []desklist.Row) error {
	*s = sides{map[string]bool{}, map[stay][]int{}, map[store.Pointer]bool{}}
	var numbers []string
	if err := tx.Model(&store.Member{}).Where("membresiaNo IS NOT NULL").Pluck("membresiaNo", &numbers).Error; err != nil {
		return fmt.Errorf("read the members: %w", err)
	}
	for _, number := range numbers {
		s.members[foldMember(number)] = true
	}
	unlinked, err := store.Headers(tx, "idReservacionPrivado IS NULL AND reservacionEstado NOT IN (?, ?) ORDER BY idReservacion", store.Cancelled, store.Rejected)
	if err != nil {
		return err
	}
	for _, r := range unlinked {
		s.unlinked[ownStay(r)] = append(s.unlinked[ownStay(r)], r.ID)
	}
	for batch := range slices.Chunk(rows, sweepRows) {
		var listed, found []store.Pointer
		for _, row := range batch {
			listed = append(listed, row.Pointer)
		}
		if err := tx.Model(&store.Header{}).Where("idReservacionPrivado IN "+database.List(listed)).Pluck("idReservacionPrivado", &found).Error; err != nil {
			return fmt.Errorf("read the private ids: %w", err)
		}
		for _, pointer := range found {
			s.inUse[pointer] = true
		}
	}
	return nil
}

// pair sorts the rows into those that can be linked and the rest.
func (s *sides) pair(rows []desklist.Row) (rest Pairing, pairs []pair) {
	rest = Pairing{Linked: []Link{}, Missing: []store.Pointer{}, Doubts: []Doubt{}}
	suitors := map[stay]int{}
	for _, row := range rows {
		if key := stayOf(row.Member, row.Arrival, row.Departure); !s.inUse[row.Pointer] && s.unlinked[key] != nil {
			suitors[key]++
		}
	}
	for _, row := range rows {
		key := stayOf(row.Member, row.Arrival, row.Departure)
		candidates := s.unlinked[key]
		doubt := func(format string, args ...any) {
			rest.Doubts = append(rest.Doubts, Doubt{row.Pointer, append([]int{}, candidates...), fmt.Sprintf(format, args...)})
		}
		switch known := s.inUse[row.Pointer]; {
		case known && len(candidates) > suitors[key]:
			doubt("it is in the portal already, and may be a twin of the unlinked %v: if so, link that with --replace", candidates)
		case known:
			rest.Known++
		case !s.members[key.member]: // a spreadsheet may have dropped its zeros, so it is not known to be missing
			doubt("the portal has no member %q", row.Member)
		case len(candidates) == 0:
			rest.Missing = append(rest.Missing, row.Pointer)
		case len(candidates) > 1 || suitors[key] > 1:
			doubt("its member and dates are not unique: the list has %d without a link, and the portal has %v", suitors[key], candidates)
		default:
			pairs = append(pairs, pair{Link{candidates[0], row.Pointer}, key})
		}
	}
	return rest, pairs
}
