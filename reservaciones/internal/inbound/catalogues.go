package inbound

import (
	"fmt"
	"slices"
	"strings"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/reservaciones/internal/held"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// citations are distinct catalogue ids, in order.
type citations struct {
	RoomTypes []int `json:"idTipoHabitacion"`
	Packages  []int `json:"idPaquete"`
	Extras    []int `json:"idExtra"`
}

type citedList struct {
	table, column string
	ids           *[]int
}

func (c *citations) lists() [3]citedList {
	return [...]citedList{
		{portal.RoomTypes, "idTipoHabitacion", &c.RoomTypes}, {portal.Packages, "idPaquete", &c.Packages}, {portal.Extras, "idExtra", &c.Extras},
	}
}

func citedBy(rooms []store.Room) *citations {
	var c citations
	for _, room := range rooms {
		c.RoomTypes = append(c.RoomTypes, room.TypeID)
		for _, p := range room.Packages {
			c.Packages = append(c.Packages, p.PackageID)
		}
		for _, e := range room.Extras {
			c.Extras = append(c.Extras, e.ExtraID)
		}
	}
	for _, list := range c.lists() {
		slices.Sort(*list.ids)
		*list.ids = slices.Compact(*list.ids)
	}
	return &c
}

func (c *citations) count() int { return len(c.RoomTypes) + len(c.Packages) + len(c.Extras) }

// countKnown is SQL for how many of the ids exist, in any state. Its arguments are the ids.
func (c *citations) countKnown() (sum string, args []any) {
	sum = "0"
	for _, list := range c.lists() {
		if params, ids := database.Params(*list.ids); len(ids) > 0 {
			sum, args = sum+"+(SELECT COUNT(*) FROM "+list.table+" WHERE "+list.column+" IN "+params+")", append(args, ids...)
		}
	}
	return sum, args
}

// unknown removes the ids that exist.
func (c *citations) unknown(q *database.Tx) (*citations, error) {
	for _, list := range c.lists() {
		var known []int
		if err := q.Table(list.table).Where(list.column+" IN "+database.List(*list.ids)).Order(list.column).Pluck(list.column, &known).Error; err != nil {
			return nil, fmt.Errorf("read %s: %w", list.table, err)
		}
		*list.ids = slices.DeleteFunc(*list.ids, func(id int) bool {
			_, exists := slices.BinarySearch(known, id)
			return exists
		})
	}
	return c, nil
}

// wait is for the first of the ids.
func (c *citations) wait() held.Wait {
	lists := c.lists()
	first := lists[slices.IndexFunc(lists[:], func(list citedList) bool { return len(*list.ids) > 0 })]
	return held.ForCatalogue(first.table, (*first.ids)[0])
}

// String names the first ids of each list, for a message.
func (c *citations) String() string {
	const shown = 20
	var parts []string
	for _, list := range c.lists() {
		if ids := *list.ids; len(ids) > 0 {
			parts = append(parts, list.column+" "+strings.Trim(database.List(ids[:min(len(ids), shown)]), "()"))
		}
	}
	return strings.Join(parts, " ni ")
}
