package console

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/espejo-replica/espejo/internal/staff"
	"github.com/espejo-replica/espejo/monitor/internal/incidents"
	"github.com/espejo-replica/espejo/monitor/internal/notice"
)

// identifyTimeout keeps the incidents at hand while reservaciones hangs.
const identifyTimeout = 3 * time.Second

// incidentRow is an incident, and the reservation that it is about, if any.
type incidentRow struct {
	incidents.Incident
	About staff.Identity
}

// incidentRows takes each reservation from its report's context.
func incidentRows(found []incidents.Incident) []incidentRow {
	rows, codes := make([]incidentRow, len(found)), notice.Codes()
	for i, each := range found {
		number := func(name string) int {
			n, _ := strconv.ParseUint(each.Context[name], 10, 31)
			return int(n)
		}
		refs := []staff.Ref{{By: staff.ByPrivate, Number: number("idReservacionPrivado")}, {By: staff.ByFolio, Number: number("reservacionNo")}}
		// In a report of the front desk's own, these two names would mean its ids.
		if slices.Contains(codes, each.Code) && each.Code[0] == 'E' {
			refs = slices.Insert(refs, 0, staff.Ref{By: staff.ByPortal, Number: number("idReservacion")}, staff.Ref{By: staff.ByMark, Number: number("idReplicacion")})
		}
		rows[i].Incident = each
		if first := slices.IndexFunc(refs, func(ref staff.Ref) bool { return ref.Number != 0 }); first >= 0 {
			rows[i].About = staff.Identity{Ref: refs[first], Folio: int64(number("reservacionNo")), Member: each.Context["membresiaNo"]}
		}
	}
	return rows
}

// identify asks reservaciones for what the contexts lack, and tells whether it answered.
func (c *Console) identify(ctx context.Context, rows []incidentRow) bool {
	ctx, cancel := context.WithTimeout(ctx, identifyTimeout)
	defer cancel()
	var wanting []*staff.Identity
	for i := range rows {
		if about := &rows[i].About; about.Ref.Number != 0 && about.Ref.By != staff.ByFolio {
			wanting = append(wanting, about)
		}
	}
	for some := range slices.Chunk(wanting, staff.MostRefs) {
		refs := make([]staff.Ref, len(some))
		for i, about := range some {
			refs[i] = about.Ref
		}
		known, err := staff.Identify.Call(ctx, c.Peers, refs)
		if err != nil || len(known) != len(some) {
			return false
		}
		for i, about := range some {
			if about.Member == "" || about.Member == known[i].Member { // in an E2 they differ, and the report's stands
				about.Member, about.Name, about.Folio = known[i].Member, known[i].Name, cmp.Or(about.Folio, known[i].Folio)
			}
		}
	}
	return true
}
