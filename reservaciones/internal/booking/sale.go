package booking

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// sale is a booking made through the API.
type sale struct {
	ID          int    `gorm:"column:idReservacion;primaryKey;autoIncrement:false"`
	MarkID      int    `gorm:"column:idReplicacion"`
	Integration string `gorm:"column:integracion"`
	Key         string `gorm:"column:llave"`
	Payment     string `gorm:"column:pago"` // empty: paid at the desk
	Watch       int    `gorm:"column:vigilancia"`

	// How it stands, as selectSales reads it. All are empty if the reservation was deleted.
	State     string `gorm:"column:reservacionEstado;->"`
	Departure string `gorm:"column:reservacionFechaSalida;->"`
	Number    *int64 `gorm:"column:reservacionNoPrivado;->"` // the front desk's
	MarkState string `gorm:"column:replicacionEstado;->"`
}

func (sale) TableName() string { return "espejo_ventas" }

const selectSales = `SELECT v.*, r.reservacionEstado, r.reservacionFechaSalida, r.reservacionNoPrivado, m.replicacionEstado
	FROM espejo_ventas v LEFT JOIN rsv_reservacion r ON r.idReservacion = v.idReservacion
	LEFT JOIN rsv_replicacion m ON m.idReplicacion = v.idReplicacion WHERE `

func bookingID(text string) int {
	id, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return 0
	}
	return int(id)
}

// findSale returns one of an integration's own bookings, or envelope.ErrNoBooking.
func findSale(tx *database.Tx, integration string, id int) (s sale, err error) {
	err = tx.Raw(selectSales+"r.idReservacion = ? AND v.integracion = ?", id, integration).Find(&s).Error
	switch {
	case err != nil:
		return sale{}, fmt.Errorf("read the sale: %w", err)
	case s.ID == 0:
		return sale{}, envelope.ErrNoBooking
	}
	return s, nil
}

// lockSale is findSale under the reservation's lock, which it takes only for the booking's owner.
func lockSale(tx *database.Tx, c call) (sale, store.Header, error) {
	if _, err := findSale(tx, c.Integration, c.booking); err != nil {
		return sale{}, store.Header{}, err
	}
	header, err := store.Lock(tx, c.booking)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return sale{}, store.Header{}, err
	}
	s, err := findSale(tx, c.Integration, c.booking)
	return s, header, err
}

func (s sale) progress() envelope.Progress {
	if s.State == store.Reserved && (s.Payment == "" || s.Payment == paymentConfirmed) {
		return envelope.Progress{Main: envelope.Confirmed, Payment: s.Payment}
	}
	return envelope.Progress{Main: envelope.Saved, Payment: s.Payment}
}

func (s sale) needsReview() bool { return s.MarkState == outbox.Failed || s.Payment == paymentInReview }

// refuse says no to something asked of this booking, and tells how the booking stands.
func (s sale) refuse(refusal envelope.Error) error {
	return saleError{refusal.About(s.ID, s.progress()), s}
}

// read answers GET reservaciones/{id}.
func (e *Engine) read(ctx context.Context, c call) (view, error) {
	return e.load(ctx, c.Integration, c.booking)
}

func (e *Engine) load(ctx context.Context, integration string, id int) (booking view, err error) {
	err = e.Reads.Snapshot(ctx, func(tx *database.Tx) error {
		s, err := findSale(tx, integration, id)
		if err != nil {
			return err
		}
		found, err := store.Load(tx, id)
		if err == nil {
			booking = newView(s, found[0])
		}
		return err
	})
	return booking, err
}

// readBack answers a write that was committed.
func (e *Engine) readBack(ctx context.Context, c call) (view, error) {
	booking, err := e.read(ctx, c)
	if err != nil {
		return view{}, savedUnread(c.booking, err)
	}
	return booking, nil
}

func savedUnread(id int, fault error) error {
	return envelope.ErrSavedUnread.About(id, envelope.Progress{Main: envelope.Saved}).Because(fault)
}
