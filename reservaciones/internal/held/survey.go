package held

import (
	"errors"
	"fmt"
	"strings"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// fewMembers are looked up one by one. For more, it is cheaper to read every number once.
const fewMembers = 20

var catalogueKeys = map[string]string{portal.RoomTypes: "idTipoHabitacion", portal.Packages: "idPaquete", portal.Extras: "idExtra"}

// survey is one look at the portal, to tell which waits are over. It writes nothing.
type survey struct {
	q       *database.Tx
	asked   int
	members map[string]bool
}

// over returns those of a page's groups that are worth a try.
func (s *survey) over(page []group) (due []group, err error) {
	byKind := map[string][]group{}
	for _, g := range page {
		kind, _ := g.Wait.parts()
		byKind[kind] = append(byKind[kind], g)
	}
	for kind, groups := range byKind {
		switch kind {
		case forMember:
			groups, err = s.membersCame(groups)
		case forCatalogue:
			groups, err = s.cataloguesCame(groups)
		case forRow, forClash:
			groups, err = s.rowsChanged(kind, groups)
		}
		if err != nil {
			return nil, err
		}
		due = append(due, groups...)
	}
	return due, nil
}

func (s *survey) membersCame(groups []group) (due []group, err error) {
	if s.asked += len(groups); s.asked > fewMembers && s.members == nil {
		var number string
		s.members = map[string]bool{}
		if err := database.Each(s.q, "SELECT membresiaNo FROM wd_membresia", nil, []any{&number}, func() { s.members[fold(number)] = true }); err != nil {
			return nil, fmt.Errorf("read the members' numbers: %w", err)
		}
	}
	for _, g := range groups {
		_, number := g.Wait.parts()
		if s.members != nil && !s.members[fold(number)] {
			continue
		}
		if _, err := store.FindMember(s.q, number); err == nil {
			due = append(due, g)
		} else if !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
	}
	return due, nil
}

// fold is equal for every store.SameNumber.
func fold(number string) string { return strings.ToLower(strings.ToUpper(strings.TrimSpace(number))) }

func (s *survey) cataloguesCame(groups []group) (due []group, err error) {
	came := map[Wait]bool{}
	for table, key := range catalogueKeys {
		ids, err := database.Ints(s.q, "SELECT "+key+" FROM "+table+" WHERE "+key+" IN "+idsOf(groups))
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", table, err)
		}
		for _, id := range ids {
			came[ForCatalogue(table, id)] = true
		}
	}
	return those(groups, came, true), nil
}

func (s *survey) rowsChanged(kind string, groups []group) (due []group, err error) {
	var indexes [][]string
	if kind == forClash {
		if indexes, err = uniqueIndexes(s.q); err != nil {
			return nil, err
		}
	}
	found, err := store.Headers(s.q, "idReservacion IN "+idsOf(groups))
	unchanged := map[Wait]bool{}
	for _, r := range found {
		unchanged[rowWait(kind, r, indexes)] = true
	}
	return those(groups, unchanged, false), err
}

func idsOf(groups []group) string {
	ids := make([]int, len(groups))
	for i, g := range groups {
		ids[i], _ = g.Wait.id()
	}
	return database.List(ids)
}

func those(groups []group, set map[Wait]bool, within bool) (chosen []group) {
	for _, g := range groups {
		if set[g.Wait] == within {
			chosen = append(chosen, g)
		}
	}
	return chosen
}
