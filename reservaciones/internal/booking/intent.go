package booking

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
)

// intent is a request with its Idempotency-Key.
type intent struct {
	call
	fingerprint string
}

// newIntent hashes what a request means: its path, and its body as it was understood.
func newIntent[Body any](c call, body Body) (intent, error) {
	hash := sha256.New()
	fmt.Fprintf(hash, "%d\n", c.booking)
	err := json.MarshalWrite(hash, body)
	return intent{c, hex.EncodeToString(hash.Sum(nil))}, err
}

var errClaimed = errors.New("the key is in use")

// once runs work in the transaction that claims the intent's key, so a refusal leaves the key free.
// If the key was used before, it runs nothing and returns the repeat's answer.
func (e *Engine) once(ctx context.Context, i intent, work func(tx *database.Tx) error) (repeat *view, err error) {
	err = e.write(ctx, func(tx *database.Tx) error {
		_, err := database.Exec(tx, "INSERT INTO espejo_intenciones (integracion, llave, huella, idReservacion) VALUES (?, ?, ?, ?)",
			i.Integration, i.IdempotencyKey, i.fingerprint, sql.NullInt64{Int64: int64(i.booking), Valid: i.booking != 0})
		if database.Duplicate(err) {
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
	case fault != nil || earlier.fingerprint == "":
		return nil, err
	}
	booking, err := e.replay(ctx, i, earlier)
	return &booking, err
}

// claim is a stored key, and the booking that it points at.
type claim struct {
	fingerprint string
	sale
}

func findClaim(tx *database.Tx, i intent) (found claim, err error) {
	err = database.Each(tx, `SELECT i.huella, COALESCE(made.idReservacion, paid.idReservacion, 0), COALESCE(made.idReplicacion, paid.idReplicacion, 0)
		FROM espejo_intenciones i LEFT JOIN espejo_ventas made ON made.integracion = i.integracion AND made.llave = i.llave
		LEFT JOIN espejo_ventas paid ON paid.idReservacion = i.idReservacion WHERE i.integracion = ? AND i.llave = ?`,
		[]any{i.Integration, i.IdempotencyKey}, []any{&found.fingerprint, &found.id, &found.markID}, func() {})
	if err != nil {
		return claim{}, fmt.Errorf("read the key: %w", err)
	}
	return found, nil
}

func (e *Engine) replay(ctx context.Context, i intent, earlier claim) (view, error) {
	if earlier.fingerprint != i.fingerprint {
		return view{}, saleError{envelope.ErrKeyReused, earlier.sale}
	}
	booking, err := e.load(ctx, i.Integration, earlier.id)
	if errors.Is(err, envelope.ErrNoBooking) {
		return view{}, saleError{envelope.ErrInconsistent, earlier.sale}
	} else if err != nil {
		return view{}, savedUnread(earlier.id, err)
	}
	booking.Repeat = true
	return booking, nil
}
