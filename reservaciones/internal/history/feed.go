package history

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"
	"gorm.io/gorm/clause"

	"github.com/espejo-replica/espejo/internal/database"
)

const (
	// lookInterval is how soon a waiting reader sees an entry of another process.
	lookInterval = 200 * time.Millisecond
	// restPerReader spaces the looks that find only others' events, so that together they cost the same for any number of readers.
	restPerReader = 4 * time.Millisecond
	// windowRows is the most events that one statement looks through.
	windowRows = 5000
	// longestSearch is how long a call goes through a backlog before it answers with how far it got.
	longestSearch = 10 * time.Second
)

// Event is an entry as the member API tells of it.
type Event struct {
	// ID is also the cursor just after the event.
	ID            string    `json:"id"`
	Kind          Kind      `json:"tipo"`
	ReservationID int       `json:"idReservacion"`
	Member        string    `json:"membresiaNo"`
	At            time.Time `json:"fecha"`
}

// Page is some events, oldest first, and where the next call goes on.
type Page struct {
	Events []Event `json:"eventos"`
	Cursor string  `json:"cursor"`
}

// Query asks for the events after a cursor or after "ahora", or else from the oldest kept.
type Query struct {
	After string
	Limit int
	Wait  time.Duration
	// Only, unless nil, is a condition on h.idReservacion for the reservations that the reader may see.
	Only clause.Expression
	// Viewer is the same in queries whose Only is. Those that are at one place share each read.
	Viewer string
	// Turn, unless nil, runs each read when its turn comes.
	Turn func(ctx context.Context, read func() error) error
}

// Feed serves the history as events, each once and in one order for all copies.
type Feed struct {
	log           *Log
	writes, reads *database.DB
	draining      <-chan struct{}

	readers atomic.Int64
	shared  singleflight.Group
	// newest is held by the reader who looks for new entries, and the others use what it found.
	newest chan head
}

// head is how far the feed went at some moment.
type head struct {
	seen time.Time
	last cursor
	// grown fires at the first commit of this process that the look may have missed.
	grown *signal
	// behind is set if there were more entries to number.
	behind bool
}

// NewFeed returns a feed whose waits end when draining closes. It uses one connection of writes at most.
func NewFeed(log *Log, writes, reads *database.DB, draining <-chan struct{}) *Feed {
	f := &Feed{log: log, writes: writes, reads: reads, draining: draining, newest: make(chan head, 1)}
	f.newest <- head{}
	return f
}

// reader is one call's progress.
type reader struct {
	Query
	at     *cursor
	events []Event
}

// Read gives the next events, and if there are none waits for one, with no database connection.
// Its refusals are ErrBadCursor and ErrOvertaken.
func (f *Feed) Read(ctx context.Context, query Query) (_ Page, err error) {
	r := reader{Query: query}
	if query.After == "ahora" {
		r.at, err = f.end(ctx)
	} else {
		r.at, err = parseCursor(query.After)
	}
	if err != nil {
		return Page{}, err
	}
	f.readers.Add(1)
	defer f.readers.Add(-1)
	began := time.Now()
	waiting, stop := context.WithTimeout(ctx, query.Wait)
	defer stop()
	for since, first := began, true; ; first = false {
		newest, err := f.look(ctx, since)
		if err != nil {
			return Page{}, err
		}
		moved := first || newest.last != *r.at
		if moved {
			if err := f.advance(ctx, &r); err != nil {
				return Page{}, err
			}
		}
		backlog := newest.behind || r.at.Event < newest.last.Event
		switch {
		case len(r.events) == r.Limit, !backlog && len(r.events) > 0:
		case backlog:
			if since = time.Now(); time.Since(began) < max(query.Wait, longestSearch) && !f.drained() {
				continue
			}
		default:
			var rest time.Duration
			if moved && !first {
				rest = min(time.Duration(f.readers.Load())*restPerReader, lookInterval)
			}
			if since = f.pause(waiting, rest, newest.grown); !since.IsZero() {
				continue
			}
		}
		return Page{r.events, r.at.String()}, nil
	}
}

// end gives the place after all that has happened so far.
func (f *Feed) end(ctx context.Context) (*cursor, error) {
	for {
		if newest, err := f.look(ctx, time.Now()); err != nil || !newest.behind {
			return &newest.last, err
		}
	}
}

// advance moves a reader on. A shared read may be older than the reader's look, and then leaves it a backlog.
func (f *Feed) advance(ctx context.Context, r *reader) error {
	next := reader{Query: r.Query, at: r.at}
	next.Limit -= len(r.events)
	found, err, _ := f.shared.Do(fmt.Sprintf("%v %d %q", r.at, next.Limit, r.Viewer), func() (any, error) {
		lasting := context.WithoutCancel(ctx) // one caller's hanging up must not spoil it for the others
		read := func() error {
			return f.reads.Snapshot(lasting, func(tx *database.Tx) error { return next.advance(tx, f.log.Now().Location()) })
		}
		if r.Turn != nil {
			return &next, r.Turn(lasting, read)
		}
		return &next, read()
	})
	r.at, r.events = found.(*reader).at, append(r.events, found.(*reader).events...)
	return err
}

func (f *Feed) drained() bool {
	select {
	case <-f.draining:
		return true
	default:
		return false
	}
}

// pause waits until there may be news, and gives the time since which a look would show it. It gives zero if the wait is over.
func (f *Feed) pause(waiting context.Context, rest time.Duration, grown *signal) time.Time {
	began, rested, tick := time.Now(), time.After(rest), time.After(lookInterval)
	var woken <-chan struct{}
	for {
		select {
		case <-rested:
			woken = grown.fired
		case <-woken:
			return grown.at
		case <-tick:
			return began
		case <-waiting.Done():
			return time.Time{}
		case <-f.draining:
			return time.Time{}
		}
	}
}

// look numbers new entries and gives the head, unless another reader has done that since a time.
func (f *Feed) look(ctx context.Context, since time.Time) (newest head, err error) {
	select {
	case newest = <-f.newest:
		defer func() { f.newest <- newest }()
	case <-ctx.Done():
		return head{}, ctx.Err()
	}
	if newest.seen.After(since) {
		return newest, nil
	}
	found := head{grown: f.log.grown(), seen: time.Now()}
	var fresh []int
	if err := f.reads.Read(ctx).Model(&row{}).Where("evento = ?", unnumbered).Limit(1).Pluck("id", &fresh).Error; err != nil {
		return head{}, fmt.Errorf("look for new events: %w", err)
	}
	if len(fresh) > 0 {
		err := f.writes.Write(ctx, func(tx *database.Tx) error {
			c, err := lockCounter(tx)
			if err != nil {
				return err
			}
			count, err := c.number(tx)
			found.behind = count == numberRows
			return err
		})
		if database.Contended(err) { // another copy is at it
			found.behind = true
		} else if err != nil {
			return head{}, err
		}
	}
	// The counter gives the head once every event is pruned.
	err = f.reads.Read(ctx).Table("espejo_historial_eventos c").Select("c.ultimo AS evento, COALESCE(h.fecha, c.fechaPodado) AS fecha").
		Joins("LEFT JOIN espejo_historial h ON h.evento = c.ultimo AND c.ultimo > 0").Scan(&found.last).Error
	if err != nil {
		return head{}, fmt.Errorf("read the last event: %w", err)
	}
	return found, nil
}

// advance reads one window of the feed. The cursor passes others' events too, so that no call reads them again.
func (r *reader) advance(tx *database.Tx, zone *time.Location) error {
	at, err := resume(tx, r.at)
	if err != nil {
		return err
	}
	r.at = &at
	end := at
	window := tx.Model(&row{}).Select("evento").Where("evento > ?", at.Event).Order("evento").Limit(windowRows)
	if err := tx.Model(&row{}).Select("evento, fecha").Where("evento = (SELECT MAX(evento) FROM (?) w)", window).Scan(&end).Error; err != nil {
		return fmt.Errorf("read events: %w", err)
	}
	query := withMembers(tx, "h.tipo, h.idReservacion, h.membresiaNo, h.fecha, h.evento").Where("h.evento > ? AND h.evento <= ?", at.Event, end.Event)
	if r.Only != nil {
		// What came before the id was given again is another reservation's.
		query = query.Where(r.Only).Where("NOT " + Later("h.idReservacion", "h.id", "later.alta = 1"))
	}
	var found []row
	if err := query.Order("h.evento").Limit(r.Limit - len(r.events)).Find(&found).Error; err != nil {
		return fmt.Errorf("read events: %w", err)
	}
	for _, e := range found {
		at = cursor{e.Event, e.At}
		r.events = append(r.events, Event{at.String(), e.Kind, int(e.ReservationID.Int64), cmp.Or(e.Member, e.MemberNow), Time(e.At, zone)})
	}
	if len(r.events) < r.Limit {
		at = end
	}
	return nil
}
