// Package summary is what happened over some days. Each service fills its part, for the weekly mail,
// the console and the report command.
package summary

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/peer"
)

// Path is the signed route at which a service answers a Report with its own part.
const Path = "/interno/resumen"

// MostDays is the longest period.
const MostDays = 400

// Report covers whole days of the club, from From up to but not including To. A part is nil if its service gave none.
type Report struct {
	From         time.Time     `json:"desde"`
	To           time.Time     `json:"hasta"`
	Reservations *Reservations `json:"reservaciones"`
	Rates        *Rates        `json:"tarifas"`
	Incidents    *Incidents    `json:"incidencias"`
}

// Memory says how far back the history behind a part goes.
type Memory struct {
	// Began is zero if the history covers the whole period.
	Began time.Time `json:"historialDesde,omitzero"`
}

// Recall gives the Memory of a history whose table was made by the migration with that number.
func (r Report) Recall(tx *database.Tx, now time.Time, migrations database.Migrations, number int) (Memory, error) {
	age, err := migrations.Age(tx, number)
	if began := now.Add(-age).Truncate(time.Second); err == nil && began.After(r.From) {
		return Memory{began}, nil
	}
	return Memory{}, err
}

// Reservations is the traffic in both directions. Only Waiting is of now and not of the period.
type Reservations struct {
	Memory
	Days []Day `json:"dias"`
	// Confirmed and Rejected are the front desk's answers to the period's bookings.
	Confirmed int `json:"confirmadas"`
	Rejected  int `json:"rechazadas"`
	// MedianSeconds and LongestSeconds are the time from a booking's offer to its confirmation.
	MedianSeconds  int     `json:"segundosMediana"`
	LongestSeconds int     `json:"segundosMaximo"`
	Payments       int     `json:"pagos"`
	Paid           string  `json:"pagado"`
	Waiting        Waiting `json:"enEspera"`
}

// Day counts the reservations of one date: new and changed ones from the front desk, and bookings offered to it.
type Day struct {
	Date     string `json:"fecha"`
	Received int    `json:"recibidas"`
	Changed  int    `json:"cambiadas"`
	Offered  int    `json:"delPortal"`
}

// Waiting counts what waits for the front desk or for a person.
type Waiting struct {
	OpenMarks  int `json:"marcasAbiertas"`
	StuckMarks int `json:"marcasEnError"`
	Held       int `json:"retenidas"`
	// OtherMember counts the snapshots that are held for naming another member. Held leaves them out.
	OtherMember int `json:"otroSocio"`
	Requests    int `json:"solicitudes"`
	Payments    int `json:"pagosEnRevision"`
}

// Rates counts the prices that were added, changed or removed.
type Rates struct {
	Memory
	Changes int `json:"cambios"`
}

// Incidents counts those opened in the period, and those that are unresolved now.
type Incidents struct {
	Opened     []Tally `json:"abiertas"`
	Unresolved int     `json:"sinResolver"`
}

// Tally is the number of incidents of one code.
type Tally struct {
	Code  string `json:"codigo"`
	Title string `json:"titulo"`
	Count int    `json:"cuenta"`
}

// Fill adds a service's part to a report. now is the club's time.
type Fill func(tx *database.Tx, now time.Time, report *Report) error

// Ending returns an empty report of some days, of which last's is the last.
func Ending(last time.Time, days int) Report {
	return Report{From: midnight(last, 1-days), To: midnight(last, 1)}
}

// midnight is the first instant of a later day, also in a zone that skips 00:00 of that day.
func midnight(day time.Time, later int) time.Time {
	noon := time.Date(day.Year(), day.Month(), day.Day()+later, 12, 0, 0, 0, day.Location())
	first := time.Date(noon.Year(), noon.Month(), noon.Day(), 0, 0, 0, 0, day.Location())
	if first.Day() != noon.Day() {
		_, first = first.ZoneBounds()
	}
	return first
}

// Edges gives the start of each day, and then To.
func (r Report) Edges() []time.Time {
	edges := []time.Time{r.From}
	for edges[len(edges)-1].Before(r.To) {
		edges = append(edges, midnight(r.From, len(edges)))
	}
	return edges
}

// Ask has a service add its part.
func (r *Report) Ask(ctx context.Context, service *peer.Peer) error {
	edges := r.Edges()
	query := url.Values{"ultimo": {edges[len(edges)-2].Format(time.RFC3339)}, "dias": {strconv.Itoa(len(edges) - 1)}}
	part, err := peer.Ask[Report](ctx, service, peer.Request{Method: http.MethodGet, Path: Path, Query: query.Encode()})
	r.Reservations, r.Rates = cmp.Or(part.Reservations, r.Reservations), cmp.Or(part.Rates, r.Rates)
	return err
}

// Mount adds the route that Ask calls.
func Mount(routes gin.IRouter, db *database.DB, calendar clock.Clock, fill Fill) {
	routes.GET(Path, httpx.Handle(func(c *gin.Context) (httpx.Reply[Report], error) {
		last, badDay := time.Parse(time.RFC3339, c.Query("ultimo"))
		days, _ := strconv.Atoi(c.Query("dias"))
		if badDay != nil || days < 1 || days > MostDays {
			return httpx.Reply[Report]{}, httpx.ErrContract
		}
		now := calendar.Now()
		report := Ending(last.In(now.Location()), days)
		err := fill(db.Read(c.Request.Context()), now, &report)
		return httpx.OK("", "Resumen.", report), err
	}))
}
