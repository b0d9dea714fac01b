package members

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/wire"
	"github.com/espejo-replica/espejo/reservaciones/internal/payload"
)

// Fields is what the route takes.
var Fields = []wire.Field{{
	Name: "membresias", Required: true, List: true,
	Members: slices.Concat(wire.Required("membresiaNo"), wire.Optional("membresiaNombre", "membresiaCorreo", "membresiaEstado")),
}}

// Door takes members from the front desk. A bad value is left out and told, and stops nothing else.
type Door struct {
	DB        *database.DB
	Limits    func() portal.Limits
	Incidents incident.Reporter
}

// receipt's problems have the place of their member in the list, from 1, for a line.
type receipt struct {
	Summary
	Problems RowsError `json:"problems"`
}

// Mount adds the route.
func (d Door) Mount(routes gin.IRouter) {
	wire.Membresias.Mount(routes, httpx.Handle(func(c *gin.Context) (httpx.Reply[receipt], error) {
		done, err := d.receive(c.Request.Context(), peer.From(c.Request.Context()).Body)
		return httpx.OK("", "Membresías recibidas.", done), err
	}))
}

func (d Door) receive(ctx context.Context, body []byte) (done receipt, err error) {
	var sent wire.Members
	if json.Unmarshal(body, &sent) != nil || sent.Members == nil || len(sent.Members) > wire.MostMembers {
		return done, payload.Refuse("membresias", fmt.Sprintf("Debe ser una lista de hasta %d socios, con sus valores como texto.", wire.MostMembers))
	}
	reader := fileReader{limits: d.Limits(), seen: map[string]int{}}
	for i, member := range sent.Members {
		reader.addSent(i+1, member)
		done.Problems, reader.problems = append(done.Problems, reader.problems...), nil
	}
	done.Summary, err = d.store(ctx, reader.Entries, &done.Problems)
	if err == nil && done.Problems != nil {
		d.Incidents.Tell(ctx, report(sent.Members, done.Problems))
	}
	return done, err
}

// addSent takes a number as it is, since no spreadsheet has been at it.
func (r *fileReader) addSent(line int, sent wire.Member) {
	number := r.fit(line, "membresiaNo", "membresiaNo", strings.TrimSpace(sent.Number))
	if number == "" {
		r.problems.addf(line, "membresiaNo is empty")
	}
	state := r.state(line, strings.TrimSpace(sent.State))
	if r.problems != nil { // without its state, a member who may not book would be added as active
		return
	}
	email := r.email(line, strings.TrimSpace(sent.Email))
	if r.problems != nil {
		email = ""
	}
	r.keep(Entry{Line: line, Number: number, Name: r.name(line, sent.Name), Email: email, State: state, Exact: true})
}

// store halves a list that is refused, until the members who are to blame stand alone.
func (d Door) store(ctx context.Context, entries []Entry, problems *RowsError) (Summary, error) {
	summary, err := Import(ctx, d.DB, entries, false)
	bad, _ := errors.AsType[RowsError](err)
	rule, refused := database.RefusalOf(err)
	switch {
	case bad != nil:
		*problems = append(*problems, bad...)
		return d.store(ctx, slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool {
			return slices.ContainsFunc(bad, func(p Problem) bool { return p.Line == e.Line })
		}), problems)
	case !refused:
		return summary, err
	case len(entries) == 1:
		*problems = append(*problems, Problem{entries[0].Line, "the portal's database refuses it: " + rule.String()})
		return Summary{}, nil
	}
	first, err := d.store(ctx, entries[:len(entries)/2], problems)
	second, later := d.store(ctx, entries[len(entries)/2:], problems)
	return Summary{first.Added + second.Added, first.Updated + second.Updated, first.Unchanged + second.Unchanged}, cmp.Or(err, later)
}

func report(sent []wire.Member, problems RowsError) incident.Report {
	var numbers, details []string
	for _, problem := range problems[:min(len(problems), 10)] {
		numbers, details = append(numbers, sent[problem.Line-1].Number), append(details, problem.Message)
	}
	return incident.Report{
		Code: incident.Malformed, Subject: cmp.Or(strings.TrimSpace(numbers[0]), peer.Reservaciones), Cause: wire.MembersUnsent,
		Message: fmt.Sprintf("El portal no admitió %d datos de socios de recepción. Los primeros son de: %s.", len(problems), strings.Join(numbers, ", ")),
		Private: strings.Join(details, "\n"),
	}
}
