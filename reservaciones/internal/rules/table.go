package rules

import (
	"context"
	"fmt"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/reservaciones/internal/operator"
)

const (
	inForce = "quitadaEn = ''"
	// largest is beyond any hotel's rooms, guests or days of notice.
	largest = 9999
)

// Read gives the rules that can still bind a stay.
func Read(tx *database.Tx, now time.Time) (Set, error) {
	s := Set{Today: NightOf(now)}
	if err := tx.Find(&s.Rules, inForce+" AND (hasta = '' OR hasta >= ?)", s.Today.Text).Error; err != nil {
		return s, fmt.Errorf("read the sales rules: %w", err)
	}
	return s, nil
}

// List gives the rules that were not removed, or all.
func List(tx *database.Tx, all bool) (found []Rule, err error) {
	query := tx.Order("id")
	if !all {
		query = query.Where(inForce)
	}
	if err := query.Find(&found).Error; err != nil {
		return nil, fmt.Errorf("read the sales rules: %w", err)
	}
	return found, nil
}

// FlawError is why a rule cannot be added or removed.
type FlawError int

// The flaws.
const (
	ErrSaysNothing FlawError = iota + 1
	ErrBadDate
	ErrBackwards
	ErrPast
	ErrBadNumber
	ErrNoStayFits
	ErrNoRoomType
	ErrNoRule
)

func (f FlawError) Error() string {
	return map[FlawError]string{
		ErrSaysNothing: "a rule needs --closed, --min-nights, --max-nights, --max-guests, --opens-days, --rooms-per-member or --keep",
		ErrBadDate:     "--from and --to must be real dates, such as 2027-12-24",
		ErrBackwards:   "--to must not be before --from",
		ErrPast:        "--to has passed, so the rule would bind nothing",
		ErrBadNumber:   fmt.Sprintf("a number must be at most %d, or %d for nights, and only --opens-days may be 0", largest, LongestStay),
		ErrNoStayFits:  "--min-nights must not be above --max-nights",
		ErrNoRoomType:  "the portal has no such room type: give an idTipoHabitacion",
		ErrNoRule:      "there is no such rule: `espejo rules list` shows their ids",
	}[f]
}

func check(s Scope, l Limits, today Night) error {
	for _, date := range []string{s.From, s.To} {
		if _, err := time.Parse(time.DateOnly, date); date != "" && err != nil {
			return ErrBadDate
		}
	}
	opens := 0
	if l.OpensDays != nil {
		opens = *l.OpensDays
	}
	switch {
	case l == Limits{}:
		return ErrSaysNothing
	case s.To != "" && s.To < s.From:
		return ErrBackwards
	case s.To != "" && s.To < today.Text:
		return ErrPast
	case min(l.MinNights, l.MaxNights, l.MaxGuests, opens, l.RoomsPerMember, l.Keep) < 0,
		max(l.MaxGuests, opens, l.RoomsPerMember, l.Keep) > largest, max(l.MinNights, l.MaxNights) > LongestStay:
		return ErrBadNumber
	case l.MaxNights != 0 && l.MinNights > l.MaxNights:
		return ErrNoStayFits
	}
	return nil
}

// Add stores a rule, which binds the next sale on every copy. Its refusals are a FlawError.
func Add(ctx context.Context, by operator.Operator, scope Scope, limits Limits) (added Rule, err error) {
	now := by.History.Now()
	if err := check(scope, limits, NightOf(now)); err != nil {
		return added, err
	}
	err = by.DB.Write(ctx, func(tx *database.Tx) error {
		var known int64
		if err := tx.Table(portal.RoomTypes).Where("idTipoHabitacion = ?", scope.RoomType).Count(&known).Error; err != nil {
			return fmt.Errorf("find the room type: %w", err)
		}
		if scope.RoomType != 0 && known == 0 {
			return ErrNoRoomType
		}
		added = Rule{Scope: scope, Limits: limits, AddedBy: string(by.Actor), AddedAt: now.Format(time.DateTime)}
		return tx.Create(&added).Error
	})
	return added, err
}

// Remove ends a rule, or gives ErrNoRule.
func Remove(ctx context.Context, by operator.Operator, id int) error {
	return by.DB.Write(ctx, func(tx *database.Tx) error {
		ended := tx.Where("id = ? AND "+inForce, id).Updates(Rule{RemovedBy: string(by.Actor), RemovedAt: by.History.Now().Format(time.DateTime)})
		if ended.Error == nil && ended.RowsAffected == 0 {
			return ErrNoRule
		}
		return ended.Error
	})
}
