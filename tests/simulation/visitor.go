package simulation

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/espejo-replica/espejo/tests/simulation/internal/check"
)

// get makes one attempt at a read, and reports false unless it was answered with datos.
func get[Data any](ctx context.Context, s *site, kind check.Kind, key, route string) (data Data, span check.Span, ok bool) {
	var answer struct {
		OK   bool  `json:"ok"`
		Data *Data `json:"datos"`
	}
	answer.Data, span.Start = &data, s.journal.now()
	err := s.attempt(ctx, apiCall{label: check.Call{Kind: kind, Subject: "visit"}, key: key, route: route}, &answer)
	if span.End, ok = s.journal.now(), err == nil && answer.OK; !ok {
		sleep(ctx, 100*time.Millisecond)
	}
	return data, span, ok
}

// browse reads one of the pages that a member's site shows, about the nights and members that others are changing.
func (s *site) browse(ctx context.Context, dice *rand.Rand) {
	switch roll := dice.IntN(100); {
	case roll < 2:
		get[struct{}](ctx, s, check.Read, s.keys.site, "catalogo")
	case roll < 35:
		s.readAvailability(ctx, dice)
	case roll < 55:
		s.readCalendar(ctx, dice)
	case roll < 70:
		s.readBookings(ctx, dice)
	default:
		s.readPoints(ctx, dice)
	}
}

func (s *site) readAvailability(ctx context.Context, dice *rand.Rand) {
	arrival, departure := s.calendar.look(dice)
	data, span, _ := get[struct {
		RoomTypes []struct {
			ID   int `json:"idTipoHabitacion"`
			Free int `json:"disponibles"`
		} `json:"tipos"`
	}](ctx, s, check.ReadStock, s.keys.site, fmt.Sprintf("disponibilidad?llegada=%s&salida=%s", arrival, departure))
	s.journal.with(func(h *check.History) {
		for _, roomType := range data.RoomTypes {
			h.Vacancies = append(h.Vacancies, check.Vacancy{Span: span, RoomType: roomType.ID, Arrival: arrival, Departure: departure, Free: roomType.Free})
		}
	})
}

func (s *site) readCalendar(ctx context.Context, dice *rand.Rand) {
	from, until := s.calendar.look(dice)
	roomType := 1 + dice.IntN(len(roomCounts))
	data, span, _ := get[struct {
		RoomTypes []struct {
			Nights []struct {
				Date  string      `json:"fecha"`
				Free  int         `json:"disponibles"`
				Price check.Cents `json:"precioSocio"`
			} `json:"noches"`
		} `json:"tipos"`
	}](ctx, s, check.ReadStock, s.keys.site, fmt.Sprintf("calendario?desde=%s&hasta=%s&idTipoHabitacion=%d", from, until, roomType))
	s.journal.with(func(h *check.History) {
		for _, sheet := range data.RoomTypes {
			for _, night := range sheet.Nights {
				date, _ := time.Parse(time.DateOnly, night.Date) // a bad one has no price
				h.Vacancies = append(h.Vacancies, check.Vacancy{
					Span: span, RoomType: roomType, Arrival: night.Date, Departure: date.AddDate(0, 0, 1).Format(time.DateOnly), Free: night.Free, Price: night.Price,
				})
			}
		}
	})
}

func (s *site) readBookings(ctx context.Context, dice *rand.Rand) {
	member, limit := anyMember(dice), 1+dice.IntN(4)
	data, span, ok := get[struct {
		Items []check.Listed `json:"reservaciones"`
	}](ctx, s, check.ReadBookings, s.keys.club, fmt.Sprintf("reservaciones?membresiaNo=%s&limite=%d", member, limit))
	if ok {
		s.journal.with(func(h *check.History) {
			h.Listings = append(h.Listings, check.Listing{Span: span, Member: member, Limit: limit, Items: data.Items})
		})
	}
}

func (s *site) readPoints(ctx context.Context, dice *rand.Rand) {
	member := anyCustomer(dice)
	data, span, ok := get[struct {
		Balance   int64 `json:"saldo"`
		Movements []struct {
			Tx int64 `json:"tx"`
		} `json:"movimientos"`
	}](ctx, s, check.ReadPoints, s.keys.club, "puntos?limite=3&membresiaNo="+member)
	statement := check.Statement{Span: span, Member: member, Balance: data.Balance}
	if len(data.Movements) > 0 {
		statement.Newest = data.Movements[0].Tx
	}
	if ok {
		s.journal.with(func(h *check.History) { h.Statements = append(h.Statements, statement) })
	}
}

// follower reads eventos through either copy, as the manual says to: it keeps each cursor, and nothing else.
type follower struct {
	*site
	key, cursor string
	seen        check.Reader
}

func (s *site) followers() []*follower {
	return []*follower{
		{site: s, key: s.keys.club, seen: check.Reader{Name: "the club's reader", Events: map[check.Event]int{}}},
		{site: s, key: s.keys.site, seen: check.Reader{Name: "the site's reader", OwnOnly: true, Events: map[check.Event]int{}}},
	}
}

// next reports whether there was nothing more.
func (f *follower) next(ctx context.Context, wait, limit int) bool {
	page, _, ok := get[struct {
		Events []check.Event `json:"eventos"`
		Cursor string        `json:"cursor"`
	}](ctx, f.site, check.ReadEvents, f.key, fmt.Sprintf("eventos?wait=%d&limite=%d&despues=%s", wait, limit, f.cursor))
	if !ok {
		return false
	}
	f.cursor = page.Cursor
	for _, event := range page.Events {
		f.seen.Events[event]++
	}
	return len(page.Events) == 0
}

func (f *follower) follow(ctx context.Context, dice *rand.Rand) {
	f.next(ctx, 1, oneOf(dice, 3, 50, 200))
}

// finish reads to the end, and reports false if it could not.
func (f *follower) finish(ctx context.Context) bool {
	defer f.journal.with(func(h *check.History) { h.Readers = append(h.Readers, f.seen) })
	return f.db.QueryRowContext(ctx, "SELECT COALESCE(MAX(id), 0) FROM espejo_historial").Scan(&f.seen.Through) == nil &&
		insist(ctx, func() bool { return f.next(ctx, 0, 200) })
}
