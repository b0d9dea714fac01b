package history

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/espejo-replica/espejo/internal/database"
)

// Why a cursor cannot be followed.
var (
	ErrBadCursor = errors.New("not a cursor")
	// ErrOvertaken means that events after the cursor were pruned, or that a restore undid events before it.
	ErrOvertaken = errors.New("the cursor was overtaken")
)

// cursor is the last event that a reader has passed. Its date tells it from one that got its place after a restore.
type cursor struct {
	Event int64 `gorm:"column:evento"`
	At    int64 `gorm:"column:fecha"`
}

func (c cursor) String() string {
	return base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, uint64(c.Event)), uint64(c.At)))
}

// parseCursor gives nil for empty text.
func parseCursor(text string) (*cursor, error) {
	if text == "" {
		return nil, nil
	}
	var c cursor
	raw, err := base64.RawURLEncoding.DecodeString(text)
	if err == nil {
		_, err = binary.Decode(raw, binary.BigEndian, &c)
	}
	if err != nil || c.String() != text || c.Event < 0 {
		return nil, ErrBadCursor
	}
	return &c, nil
}

// resume gives the place to read from: the oldest kept, or else after, if nothing has overtaken it.
func resume(tx *database.Tx, after *cursor) (cursor, error) {
	var c counter
	if err := tx.Take(&c, 1).Error; err != nil {
		return cursor{}, fmt.Errorf("read the events' counter: %w", err)
	}
	start := cursor{c.Pruned, c.PrunedAt}
	if after == nil || *after == start {
		return start, nil
	}
	var kept int64
	if err := tx.Model(&row{}).Where("evento = ? AND evento > ? AND fecha = ?", after.Event, start.Event, after.At).Count(&kept).Error; err != nil {
		return cursor{}, fmt.Errorf("find the cursor's event: %w", err)
	}
	if kept == 0 {
		return cursor{}, ErrOvertaken
	}
	return *after, nil
}
