package drift

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// chunk is how many reservations one consistent view reads.
const chunk = 250

// Comparison is what a look at some reservations found.
type Comparison struct {
	// Drifted has the digests whose rows were edited or deleted.
	Drifted []Digest
	// unknown are the digests of rows that are taken as they are, and outdated those that they replace.
	unknown, outdated []Digest
}

// compare reads each digest with its rows in one view, so that it never sees half a snapshot. It takes no lock.
func compare(ctx context.Context, db *database.DB, pointers []store.Pointer) (c Comparison, err error) {
	err = db.Snapshot(ctx, func(tx *database.Tx) error {
		digests, err := Read(tx, pointers...)
		if err != nil {
			return err
		}
		found, err := store.LoadByPointer(tx, pointers...)
		for i := range found {
			r := &found[i]
			d := digests[r.Pointer]
			delete(digests, r.Pointer)
			switch {
			case d.Broken(r):
				c.Drifted = append(c.Drifted, d)
			case !d.Binds(r.Header) && r.Master == store.Private:
				if c.unknown = append(c.unknown, Of(r)); d.Pointer != 0 {
					c.outdated = append(c.outdated, d)
				}
			}
		}
		for _, pointer := range pointers {
			if digests[pointer].Exists() {
				c.Drifted = append(c.Drifted, digests[pointer])
			}
		}
		return err
	})
	return c, err
}

// adopt stores the digests that were lacking. It yields to any that a snapshot or a command has stored since.
func (c Comparison) adopt(ctx context.Context, db *database.DB) error {
	if len(c.unknown) == 0 {
		return nil
	}
	return db.Write(ctx, func(tx *database.Tx) error {
		for _, d := range c.outdated {
			if err := tx.Delete(&Digest{}, "idReservacionPrivado = ? AND version = ? AND huella = ?", d.Pointer, d.Version, d.Sum).Error; err != nil {
				return err
			}
		}
		return tx.Exec(tx.InsertIgnore() + into(c.unknown)).Error
	})
}

// Ever is the date from which every stay counts.
var Ever time.Time

// departing lists the private ids of the stays that end on a day or later, by their rows or by their digests.
func departing(tx *database.Tx, from time.Time) (pointers []store.Pointer, err error) {
	var pointer store.Pointer
	rows, day := "", 0
	if !from.IsZero() {
		rows, day = " AND reservacionFechaSalida >= '"+from.Format(time.DateOnly)+"'", dayOf(from.Format(time.DateOnly))
	}
	err = database.Each(tx, "SELECT idReservacionPrivado FROM rsv_reservacion WHERE idReservacionPrivado IS NOT NULL AND reservacionMaestro = ?"+rows+
		" UNION ALL SELECT idReservacionPrivado FROM espejo_huellas WHERE salida >= ?", []any{store.Private, day},
		[]any{&pointer}, func() { pointers = append(pointers, pointer) })
	if err != nil {
		return nil, fmt.Errorf("list the reservations: %w", err)
	}
	slices.Sort(pointers)
	return slices.Compact(pointers), nil
}

// Look gives the drift among all reservations, and writes nothing.
func Look(ctx context.Context, db *database.DB) (drifted []Digest, err error) {
	pointers, err := departing(db.Read(ctx), Ever)
	if err != nil {
		return nil, err
	}
	for some := range slices.Chunk(pointers, chunk) {
		c, err := compare(ctx, db, some)
		if err != nil {
			return nil, err
		}
		drifted = append(drifted, c.Drifted...)
	}
	return drifted, nil
}

// Sweep compares reservations, and stores what it finds.
type Sweep struct {
	Reads, Writes *database.DB
	// Rest is how many times as long as it works it leaves the database to others.
	Rest int
}

// Run compares the stays that end on a day or later.
func (s Sweep) Run(ctx context.Context, from time.Time) ([]Digest, error) {
	pointers, err := departing(s.Reads.Read(ctx), from)
	if err != nil {
		return nil, err
	}
	return s.over(ctx, pointers)
}

// over flags nothing until its end, so that a mass edit reaches the monitor at once, as one mail.
func (s Sweep) over(ctx context.Context, pointers []store.Pointer) (drifted []Digest, err error) {
	standing, err := flagged(s.Reads.Read(ctx))
	if err != nil {
		return nil, err
	}
	for some := range slices.Chunk(pointers, chunk) {
		began := time.Now()
		c, err := compare(ctx, s.Reads, some)
		if err == nil {
			err = c.adopt(ctx, s.Writes)
		}
		if err != nil {
			return nil, err
		}
		drifted = append(drifted, c.Drifted...)
		select {
		case <-time.After(time.Duration(s.Rest) * time.Since(began)):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return drifted, reflag(ctx, s.Writes, pointers, standing, drifted)
}

// ForgetDeleted stops missing the deleted reservations whose stays had ended before a day, and counts them.
func ForgetDeleted(ctx context.Context, db *database.DB, before time.Time) (forgotten int, err error) {
	gone, err := database.Ints(db.Read(ctx), "SELECT idReservacionPrivado FROM espejo_huellas h WHERE version <> ? AND salida < ?"+
		" AND NOT EXISTS (SELECT 1 FROM rsv_reservacion r WHERE r.idReservacionPrivado = h.idReservacionPrivado)", none, dayOf(before.Format(time.DateOnly)))
	if err != nil {
		return 0, fmt.Errorf("list the deleted reservations: %w", err)
	}
	return len(gone), db.Write(ctx, func(tx *database.Tx) error {
		for some := range slices.Chunk(gone, chunk) {
			for _, table := range []string{"espejo_huellas", "espejo_derivas"} {
				if err := tx.Exec("DELETE FROM " + table + " WHERE idReservacionPrivado IN " + database.List(some)).Error; err != nil {
					return err
				}
			}
		}
		return nil
	})
}
