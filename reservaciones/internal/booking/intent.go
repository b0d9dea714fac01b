package booking

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
)

// intent is an Idempotency-Key, with the hash of the request that uses it.
type intent struct {
	Integration string `gorm:"column:integracion"`
	Key         string `gorm:"column:llave"`
	Fingerprint string `gorm:"column:huella"`
	Booking     *int   `gorm:"column:idReservacion"` // the one in a payment's path
}

func (intent) TableName() string { return "espejo_intenciones" }

// newIntent hashes what a request means: its path, and its body as it was understood.
func newIntent[Body any](c call, body Body) (intent, error) {
	hash := sha256.New()
	fmt.Fprintf(hash, "%d\n", c.booking)
	err := json.MarshalWrite(hash, body)
	return intent{c.Integration, c.IdempotencyKey, hex.EncodeToString(hash.Sum(nil)), orNull(c.booking)}, err
}

var errClaimed = errors.New("the key is in use")

// once runs work in the transaction that claims the intent's key, so a refusal leaves the key free.
// If the key was used before, it runs nothing and returns the repeat's answer.
func (e *Engine) once(ctx context.Context, i intent, work func(tx *database.Tx) error) (repeat *view, err error) {
	err = e.write(ctx, func(tx *database.Tx) error {
		if err := tx.Create(&i).Error; database.Duplicate(err) {
			return errClaimed
		} else if err != nil {
			return fmt.Errorf("claim the key: %w", err)
		}
		return work(tx)
	})
	// A repeat needs no lock, so a busy agenda does not keep it from its answer.
	if !errors.Is(err, errClaimed) && !errors.Is(err, envelope.ErrBusy) {
		return nil, err
	}
	earlier, fault := findClaim(e.Reads.Read(ctx), i)
	switch {
	case fault != nil && errors.Is(err, errClaimed):
		return nil, envelope.ErrUnknownFate.Because(fault)
	case fault != nil || earlier.Fingerprint == "":
		return nil, err
	}
	booking, err := e.replay(ctx, i, earlier)
	return &booking, err
}

// claim is a stored key, and the booking that it points at.
type claim struct {
	Fingerprint string `gorm:"column:huella"`
	Sale        sale   `gorm:"embedded"`
}

func findClaim(tx *database.Tx, i intent) (found claim, err error) {
	err = tx.Raw(`SELECT i.huella, COALESCE(made.idReservacion, paid.idReservacion) AS idReservacion,
		COALESCE(made.idReplicacion, paid.idReplicacion) AS idReplicacion
		FROM espejo_intenciones i LEFT JOIN espejo_ventas made ON made.integracion = i.integracion AND made.llave = i.llave
		LEFT JOIN espejo_ventas paid ON paid.idReservacion = i.idReservacion WHERE i.integracion = ? AND i.llave = ?`,
		i.Integration, i.Key).Find(&found).Error
	if err != nil {
		return claim{}, fmt.Errorf("read the key: %w", err)
	}
	return found, nil
}

func (e *Engine) replay(ctx context.Context, i intent, earlier claim) (view, error) {
	if earlier.Fingerprint != i.Fingerprint {
		return view{}, saleError{envelope.ErrKeyReused, earlier.Sale}
	}
	booking, err := e.load(ctx, i.Integration, earlier.Sale.ID)
	if errors.Is(err, envelope.ErrNoBooking) {
		return view{}, saleError{envelope.ErrInconsistent, earlier.Sale}
	} else if err != nil {
		return view{}, savedUnread(earlier.Sale.ID, err)
	}
	booking.Repeat = true
	return booking, nil
}
