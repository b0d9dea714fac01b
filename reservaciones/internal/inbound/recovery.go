package inbound

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// sweepRows is how many reservations one transaction of a sweep locks, so that sales go on beside it.
const sweepRows = 1000

// Handover is what HandOver did, or would do.
type Handover struct {
	Passed int `json:"traspasadas"`
	// WithoutPointer holds the portal ids of replicated reservations whose private id is unknown.
	WithoutPointer []int `json:"sinPuntero"`
}

// HandOver passes to the front desk the reservations that it accepted while the reverse channel was off.
func HandOver(ctx context.Context, db *database.DB, dryRun bool) (result Handover, err error) {
	settled := "reservacionMaestro = 'Portal' AND NOT " + outbox.HasMark(outbox.Pending, outbox.Leased, outbox.Failed)
	replicated := outbox.HasMark(outbox.Replicated)
	// Where old marks are purged, only the pointer tells of a replicated reservation.
	result.Passed, err = sweep(ctx, db, dryRun, store.Header{Master: store.Private}, []string{"Master"},
		settled+" AND idReservacionPrivado IS NOT NULL AND ("+replicated+" OR NOT "+outbox.HasMark(outbox.NoRooms, outbox.Discarded)+")")
	if err != nil {
		return result, err
	}
	result.WithoutPointer, err = matching(ctx, db, settled+" AND idReservacionPrivado IS NULL AND "+replicated)
	return result, err
}

// Rewind forgets the versions and hashes of what the front desk masters, so that it can send
// everything again. It returns how many reservations had one.
func Rewind(ctx context.Context, db *database.DB, dryRun bool) (int, error) {
	return sweep(ctx, db, dryRun, store.Header{}, []string{"Version", "Hash"},
		"reservacionMaestro = 'Privado' AND (reservacionVersionReplica <> 0 OR reservacionHashReplica IS NOT NULL)")
}

// sweep sets some fields of the reservations that meet a condition, in batches. If it is cut short,
// running it again finishes it.
func sweep(ctx context.Context, db *database.DB, dryRun bool, values store.Header, fields []string, condition string) (changed int, err error) {
	ids, err := matching(ctx, db, condition)
	if err != nil || dryRun {
		return len(ids), err
	}
	for batch := range slices.Chunk(ids, sweepRows) {
		var rows int64
		if err := db.Write(ctx, func(tx *database.Tx) error {
			result := tx.Select(fields).Where("idReservacion IN " + database.List(batch) + " AND " + condition).Updates(values)
			rows = result.RowsAffected
			return result.Error
		}); err != nil {
			return changed, fmt.Errorf("stopped after %d reservations; run it again to finish: %w", changed, err)
		}
		changed += int(rows)
	}
	return changed, nil
}

func matching(ctx context.Context, db *database.DB, condition string) (ids []int, err error) {
	if err := db.Read(ctx).Model(&store.Header{}).Where(condition).Order("idReservacion").Pluck("idReservacion", &ids).Error; err != nil {
		return nil, fmt.Errorf("read reservations: %w", err)
	}
	return ids, nil
}

// Move gives the reservation with a private id to another member, and returns its portal id.
func Move(ctx context.Context, db *database.DB, pointer int, memberNumber string) (int, error) {
	return amend(ctx, db, pointer, func(tx *database.Tx, header *store.Header) error {
		member, err := store.FindMember(tx, memberNumber)
		if errors.Is(err, store.ErrNotFound) {
			return fmt.Errorf("the portal has no member with the number %q: add the member first", memberNumber)
		}
		header.MemberID = member.ID
		return err
	})
}

// Unlink frees a private id, and returns the portal id of the reservation that had it.
// That one stays as it is for its member, and only the portal knows it from then on.
func Unlink(ctx context.Context, db *database.DB, pointer int) (int, error) {
	return amend(ctx, db, pointer, func(_ *database.Tx, header *store.Header) error {
		header.Pointer, header.Master, header.Seal = 0, store.Portal, store.Seal{}
		return nil
	})
}

func amend(ctx context.Context, db *database.DB, pointer int, change func(*database.Tx, *store.Header) error) (id int, err error) {
	err = db.Write(ctx, func(tx *database.Tx) error {
		stored, err := store.LockByPointer(tx, store.Pointer(pointer))
		if errors.Is(err, store.ErrNotFound) {
			return fmt.Errorf("no reservation has the private id %d: give the idReservacionPrivado, which is the subject of the E2 incident", pointer)
		}
		if err != nil {
			return err
		}
		wanted := stored
		if err := change(tx, &wanted); err != nil {
			return err
		}
		id = stored.ID
		return store.UpdateHeader(tx, stored, wanted)
	})
	return id, err
}
