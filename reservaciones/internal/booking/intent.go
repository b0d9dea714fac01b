package booking

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/reservaciones/internal/account"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
)

// intent is an Idempotency-Key, with the hash of the request that uses it.
type intent struct {
	Integration string `gorm:"column:integracion"`
	Key         string `gorm:"column:llave"`
	Fingerprint string `gorm:"column:huella"`
	Booking     *int   `gorm:"column:idReservacion"` // the one in the request's path

	// report is the entry that the request makes, if any. Its repeat is refused if the entry was.
	report account.Entry
}

func (intent) TableName() string { return "espejo_intenciones" }

func newIntent[Body any](c call, body Body) (intent, error) {
	hash, err := fingerprint(c, body)
	return intent{Integration: c.Integration, Key: c.IdempotencyKey, Fingerprint: hash, Booking: orNull(c.booking)}, err
}

// fingerprint hashes what a request means: its path, and its body as it was understood.
func fingerprint[Body any](c call, body Body) (string, error) {
	hash := sha256.New()
	fmt.Fprintf(hash, "%d\n", c.booking)
	err := json.MarshalWrite(hash, body)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// matches tells whether a stored fingerprint is this request's. Format 2 added the code to that of a payment which it refused.
func (i intent) matches(stored string) bool {
	return stored == i.Fingerprint || slices.ContainsFunc([]envelope.Error{errEnded, errTakesNoPayment}, func(refusal envelope.Error) bool {
		return stored == fmt.Sprintf("%x", sha256.Sum256([]byte(i.Fingerprint+refusal.Code)))
	})
}

var errClaimed = errors.New("the key is in use")

// once runs work in the transaction that claims the intent's key, so a refusal leaves the key free.
// If the key was used before, it runs nothing and returns the repeat's answer.
func (e *Engine) once(ctx context.Context, i intent, who viewer, work func(tx *database.Tx) error) (repeat *view, err error) {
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
	booking, err := e.replay(ctx, i, who, earlier)
	return &booking, err
}

// claim is a stored key, and the reservation that it points at.
type claim struct {
	Fingerprint string `gorm:"column:huella"`
	Booking     int    `gorm:"column:idReservacion"`
	sale        sales.Sale
}

func findClaim(tx *database.Tx, i intent) (found claim, err error) {
	err = tx.Raw(`SELECT i.huella, COALESCE(made.idReservacion, i.idReservacion) AS idReservacion
		FROM espejo_intenciones i LEFT JOIN espejo_ventas made ON made.integracion = i.integracion AND made.llave = i.llave
		WHERE i.integracion = ? AND i.llave = ?`, i.Integration, i.Key).Find(&found).Error
	if err != nil {
		return claim{}, fmt.Errorf("read the key: %w", err)
	}
	found.sale, err = sales.Find(tx, found.Booking)
	return found, err
}

func (e *Engine) replay(ctx context.Context, i intent, who viewer, earlier claim) (view, error) {
	if !i.matches(earlier.Fingerprint) {
		return view{}, doubt(earlier.sale, envelope.ErrKeyReused)
	}
	if first, found := firstOf(earlier.sale, i.report); found && first.Refusal != "" && !earlier.sale.Gone() {
		return view{}, e.refuseAgain(earlier.sale, first)
	}
	booking, err := e.load(ctx, who, earlier.Booking)
	if errors.Is(err, envelope.ErrNoBooking) {
		return view{}, doubt(earlier.sale, envelope.ErrInconsistent)
	} else if err != nil {
		return view{}, savedUnread(earlier.Booking, err)
	}
	booking.Repeat = true
	return booking, nil
}
