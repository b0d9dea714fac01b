package backoffice

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/staff"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/rules"
)

var flaws = map[rules.FlawError]staff.Refusal{
	rules.ErrSaysNothing: "Elija la regla, y escriba su número.", rules.ErrBadDate: "Alguna de las fechas no existe.",
	rules.ErrBackwards: "La última noche es anterior a la primera.", rules.ErrPast: "Esas noches ya pasaron.",
	rules.ErrBadNumber:  "El número debe ser un entero de 1 a 9999, o de 1 a 60 si son noches.",
	rules.ErrNoRoomType: "Ese tipo de habitación ya no existe.", rules.ErrNoRule: staff.ErrChanged,
}

func inWords(err error) error {
	if flaw, flawed := errors.AsType[rules.FlawError](err); flawed {
		return flaws[flaw]
	}
	return err
}

func (o *Office) month(ctx context.Context, ref staff.MonthRef) (m staff.Month, err error) {
	start, err := time.Parse("2006-01", ref.Month)
	if err != nil {
		return m, httpx.ErrContract
	}
	tx := o.reads.Read(ctx)
	sheet, err := o.engine.Month(tx, ref.RoomType, start)
	if err != nil {
		return m, err
	}
	m.RoomTypes, m.Shown = sheet.RoomTypes, sheet.Shown
	for _, n := range sheet.Nights {
		night := staff.Night{Past: n.Text < sheet.Rules.Today.Text, Free: max(0, n.Free), OnSale: sheet.Rules.On(m.Shown.ID, n.Night).OnSale(n.Free)}
		if n.Price != nil {
			night.Price = pesos(*n.Price)
		}
		for _, rule := range sheet.Rules.Rules {
			if rule.HasType(m.Shown.ID) && rule.HasNight(n.Night) {
				night.Rules = append(night.Rules, limitWords(rule.Limits)...)
			}
		}
		m.Nights = append(m.Nights, night)
	}
	names, err := readNames(tx)
	for _, rule := range sheet.Rules.Rules {
		m.Rules = append(m.Rules, staff.Rule{
			ID: rule.ID, Says: strings.Join(limitWords(rule.Limits), "; "), Scope: scopeWords(rule.Scope, names),
			Added: who(history.Actor(rule.AddedBy)) + " la agregó el " + staff.Day(rule.AddedAt) + ".",
		})
	}
	return m, err
}

func limitWords(l rules.Limits) (words []string) {
	count := func(n int, lead, one, many string) {
		if n > 0 {
			words = append(words, lead+staff.Count(n, one, many))
		}
	}
	if l.Closed {
		words = append(words, "Cerrado")
	}
	count(l.MinNights, "Mínimo ", "noche", "noches")
	count(l.MaxNights, "Máximo ", "noche", "noches")
	count(l.MaxGuests, "Hasta ", "persona", "personas")
	count(l.RoomsPerMember, "Hasta ", "por socio", "por socio")
	count(l.Keep, "", "para recepción", "para recepción")
	if l.OpensDays != nil {
		words = append(words, "Abre "+staff.Count(*l.OpensDays, "día", "días")+" antes")
	}
	return words
}

func scopeWords(s rules.Scope, names names) string {
	words := []string{"Todos los tipos", "todas las noches"}
	if s.RoomType != 0 {
		words[0] = names.of("idTipoHabitacion", strconv.Itoa(s.RoomType))
	}
	switch {
	case s.From != "" && s.To != "":
		words[1] = "las noches " + staff.Stay(s.From, s.To)
	case s.From != "":
		words[1] = "desde la noche del " + staff.Day(s.From)
	case s.To != "":
		words[1] = "hasta la noche del " + staff.Day(s.To)
	}
	if s.Weekdays != 0 {
		words = append(slices.DeleteFunc(words, func(w string) bool { return w == "todas las noches" }), "solo en "+strings.Join(s.Weekdays.Names(), ", "))
	}
	return strings.Join(words, ", ") + "."
}

func (o *Office) addRule(ctx context.Context, order staff.RuleOrder) (staff.Label, error) {
	weekdays, unread := rules.ParseWeekdays(order.Weekdays)
	if unread != nil {
		return staff.Label{}, httpx.ErrContract
	}
	limits := rules.Limits{Closed: order.Kind == "closed"}
	number, unread := strconv.Atoi(strings.TrimSpace(order.Number))
	if unread != nil && !limits.Closed {
		return staff.Label{}, flaws[rules.ErrBadNumber]
	}
	if order.Kind == "opens-days" {
		limits.OpensDays = &number
	}
	*cmp.Or(map[string]*int{
		"min-nights": &limits.MinNights, "max-nights": &limits.MaxNights, "max-guests": &limits.MaxGuests, "rooms-per-member": &limits.RoomsPerMember, "keep": &limits.Keep,
	}[order.Kind], new(int)) = number
	added, err := rules.Add(ctx, o.operator(order.By), rules.Scope{RoomType: order.RoomType, From: order.From, To: order.To, Weekdays: weekdays}, limits)
	return done(fmt.Sprintf("La regla %d ya rige las ventas en línea.", added.ID)), inWords(err)
}

func (o *Office) removeRule(ctx context.Context, ref staff.RuleRef) (staff.Label, error) {
	return done(fmt.Sprintf("La regla %d ya no rige.", ref.ID)), inWords(rules.Remove(ctx, o.operator(ref.By), ref.ID))
}
