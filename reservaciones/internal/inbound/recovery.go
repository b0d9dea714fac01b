package inbound

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/reservaciones/internal/drift"
	"github.com/espejo-replica/espejo/reservaciones/internal/held"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/operator"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// sweepRows is how many reservations one transaction of a sweep locks, so that sales go on beside it.
const sweepRows = 1000

// Operator is a person who mends the channel's data.
type Operator struct {
	*Channel
	By operator.Operator
}

// Handover is what HandOver did, or would do.
type Handover struct {
	Passed int `json:"traspasadas"`
	// WithoutPointer holds the portal ids of replicated reservations whose private id is unknown.
	WithoutPointer []int `json:"sinPuntero"`
}

// HandOver passes to the front desk the reservations that it accepted while the reverse channel was off.
func (o Operator) HandOver(ctx context.Context, dryRun bool) (result Handover, err error) {
	settled := "reservacionMaestro = 'Portal' AND NOT " + outbox.HasMark(outbox.Pending, outbox.Leased, outbox.Failed)
	replicated := outbox.HasMark(outbox.Replicated)
	// Where old marks are purged, only the pointer tells of a replicated reservation.
	result.Passed, err = o.sweep(ctx, dryRun, sweep{
		act: history.Handover, fields: []string{"Master"}, set: func(h *store.Header) { h.Master = store.Private },
		condition: settled + " AND idReservacionPrivado IS NOT NULL AND (" + replicated + " OR NOT " + outbox.HasMark(outbox.NoRooms, outbox.Discarded) + ")",
	})
	if err != nil {
		return result, err
	}
	result.WithoutPointer, err = matching(ctx, o.DB, settled+" AND idReservacionPrivado IS NULL AND "+replicated)
	return result, err
}

// Rewinding is what Rewind did, or would do.
type Rewinding struct {
	Rewound int `json:"rebobinadas"`
	Dropped int `json:"retenidasDescartadas,omitzero"`
}

// Rewind forgets the versions and hashes of what the front desk masters, so that it can send everything
// again. It drops the held snapshots first, since any of them would apply over version 0.
func (o Operator) Rewind(ctx context.Context, dryRun bool) (result Rewinding, err error) {
	const act = history.Rewind
	if result.Dropped, err = o.dropAll(ctx, dryRun, act); err != nil {
		return result, err
	}
	result.Rewound, err = o.sweep(ctx, dryRun, sweep{
		act: act, fields: []string{"Version", "Hash"}, set: func(h *store.Header) { h.Seal = store.Seal{} },
		condition: "reservacionMaestro = 'Privado' AND (reservacionVersionReplica <> 0 OR reservacionHashReplica IS NOT NULL)",
	})
	return result, err
}

func (o Operator) dropAll(ctx context.Context, dryRun bool, act history.Act) (dropped int, err error) {
	if dryRun {
		totals, err := held.Count(o.DB.Read(ctx), o.Clock.Now())
		return totals.Held, err
	}
	for {
		var batch []held.Snapshot
		if err := o.DB.Write(ctx, func(tx *database.Tx) (err error) {
			if batch, err = held.DropSome(tx, o.Clock.Now().AddDate(1000, 0, 0), sweepRows); err != nil {
				return err
			}
			entries := make([]history.Entry, len(batch))
			for i := range batch {
				entries[i] = o.ending(&batch[i], act)
			}
			return o.History.Record(tx, entries...)
		}); err != nil {
			return dropped, fmt.Errorf("stopped after %d held snapshots; run it again to finish: %w", dropped, err)
		}
		if dropped += len(batch); len(batch) == 0 {
			return dropped, nil
		}
	}
}

// sweep gives some fields the same values in all the reservations that meet a condition.
type sweep struct {
	act       history.Act
	condition string
	fields    []string
	set       func(*store.Header)
}

// sweep works in batches. If it is cut short, running it again finishes it.
func (o Operator) sweep(ctx context.Context, dryRun bool, s sweep) (changed int, err error) {
	ids, err := matching(ctx, o.DB, s.condition)
	if err != nil || dryRun {
		return len(ids), err
	}
	for batch := range slices.Chunk(ids, sweepRows) {
		var rows int
		if err := o.DB.Write(ctx, func(tx *database.Tx) (err error) {
			rows, err = o.sweepBatch(tx, s, batch)
			return err
		}); err != nil {
			return changed, fmt.Errorf("stopped after %d reservations; run it again to finish: %w", changed, err)
		}
		changed += rows
	}
	return changed, nil
}

func (o Operator) sweepBatch(tx *database.Tx, s sweep, candidates []int) (changed int, err error) {
	var (
		values   store.Header
		ids      []int
		pointers []store.Pointer
		entries  []history.Entry
	)
	if err := tx.Locking().Model(&values).Where("idReservacion IN "+database.List(candidates)+" AND "+s.condition).Pluck("idReservacion", &ids).Error; err != nil {
		return 0, err
	}
	stored, err := store.Load(tx, ids...)
	if err != nil {
		return 0, err
	}
	wanted := slices.Clone(stored)
	for i := range wanted {
		header := &wanted[i].Header
		s.set(header)
		pointers = append(pointers, header.Pointer)
		entries = append(entries, history.Operation(o.By.Actor, s.act, history.Of(*header, ""), history.DiffHeader(stored[i].Header, *header)))
	}
	s.set(&values)
	if err := tx.Select(s.fields).Where("idReservacion IN " + database.List(ids)).Updates(values).Error; err != nil {
		return 0, err
	}
	if err := held.ForgetApplied(tx, pointers...); err != nil {
		return 0, err
	}
	if err := drift.Follow(tx, stored, wanted); err != nil {
		return 0, err
	}
	return len(ids), o.History.Record(tx, entries...)
}

func matching(ctx context.Context, db *database.DB, condition string) (ids []int, err error) {
	if err := db.Read(ctx).Model(&store.Header{}).Where(condition).Order("idReservacion").Pluck("idReservacion", &ids).Error; err != nil {
		return nil, fmt.Errorf("read reservations: %w", err)
	}
	return ids, nil
}

// Move gives the reservation with a private id to another member, and returns its portal id.
func (o Operator) Move(ctx context.Context, pointer int, memberNumber string) (int, error) {
	return o.amend(ctx, history.Move, pointer, func(tx *database.Tx, r *store.Reservation) error {
		member, err := store.FindMember(tx, memberNumber)
		if errors.Is(err, store.ErrNotFound) {
			return fmt.Errorf("the portal has no member with the number %q: add the member first", memberNumber)
		}
		r.MemberID, r.MemberNumber = member.ID, member.Number
		return err
	})
}

// Unlink frees a private id, and returns the portal id of the reservation that had it.
// That one stays as it is for its member, and only the portal knows it from then on.
func (o Operator) Unlink(ctx context.Context, pointer int) (int, error) {
	return o.amend(ctx, history.Unlink, pointer, func(tx *database.Tx, r *store.Reservation) error {
		r.Pointer, r.Master, r.Seal = 0, store.Portal, store.Seal{}
		return held.ForgetApplied(tx, store.Pointer(pointer))
	})
}

func (o Operator) amend(ctx context.Context, act history.Act, pointer int, change func(*database.Tx, *store.Reservation) error) (id int, err error) {
	err = o.DB.Write(ctx, func(tx *database.Tx) error {
		locked, err := store.LockByPointer(tx, store.Pointer(pointer))
		if errors.Is(err, store.ErrNotFound) {
			return fmt.Errorf("no reservation has the private id %d: give the idReservacionPrivado, which is the subject of the E2 incident", pointer)
		}
		if err != nil {
			return err
		}
		if err := o.By.Unchanged(tx); err != nil {
			return err
		}
		numbered, err := store.Load(tx, locked.ID)
		if err != nil {
			return err
		}
		stored, wanted := numbered[0], numbered[0]
		if err := change(tx, &wanted); err != nil {
			return err
		}
		if id = stored.ID; wanted.Header == stored.Header {
			return nil
		}
		if err := store.UpdateHeader(tx, stored.Header, wanted.Header); err != nil {
			return err
		}
		if err := drift.Follow(tx, numbered, []store.Reservation{wanted}); err != nil {
			return err
		}
		return o.History.Record(tx, history.Operation(o.By.Actor, act, history.Of(wanted.Header, wanted.MemberNumber), history.Diff(&stored, &wanted)))
	})
	return id, err
}
