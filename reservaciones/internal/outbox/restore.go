package outbox

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strconv"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// RestoreWatch notices a database that went back in time, between polls too. It is not safe for concurrent use.
type RestoreWatch struct {
	*Outbox
	suspected bool
	// fenced is what the last fence was put up for. A dump that is still loading undoes one, which moves the tables' ends.
	fenced struct{ lost, ends highest }
}

// Start opens the database's file in folder, and deals with a restore at once. Call it before any sale.
func (w *RestoreWatch) Start(ctx context.Context, folder string) error {
	name, err := witnessName(w.Reads.Read(ctx))
	if err != nil {
		return err
	}
	if !w.witness.open(filepath.Join(folder, name)) {
		if err := w.skipUnwitnessed(ctx); err != nil {
			return err
		}
	}
	w.suspected = true
	return w.Check(ctx)
}

// unwitnessedIDs is more bookings than a club makes between two backups.
const unwitnessedIDs = 1000

// skipUnwitnessed is for a copy with no state file, which cannot tell whether the database was restored.
// If the front desk has ever polled, it may have seen ids that the database has lost.
func (w *RestoreWatch) skipUnwitnessed(ctx context.Context) error {
	reads := w.Reads.Read(ctx)
	seen, unread := readSeen(reads)
	polled, unpolled := w.readLastPoll(ctx)
	ends, unended := readEnds(reads, highest{Reservation: math.MaxInt, Mark: math.MaxInt})
	if err := errors.Join(unread, unpolled, unended); err != nil || polled.IsZero() && seen.highest == (highest{}) {
		return err
	}
	ends = ends.raisedTo(seen.highest)
	return w.skipIDs(ctx, highest{Reservation: ends.Reservation + unwitnessedIDs, Mark: ends.Mark + unwitnessedIDs})
}

// Check looks once. It acts on the second look in a row that finds a restore, so that a small dump has finished loading.
func (w *RestoreWatch) Check(ctx context.Context) error {
	known := w.witness.highest()
	stored, err := requireSeen(w.Reads.Read(ctx), known)
	wentBack, confirmed := errors.Is(err, errWentBack), w.suspected
	switch w.suspected = wentBack; {
	case wentBack && confirmed:
		w.suspected, w.fenced.lost = false, highest{}
		return w.takeRestore(ctx, known)
	case wentBack:
		return nil
	case err != nil:
		return err
	}
	w.witness.raise(stored.highest) // what other copies handed out too
	if stored.lost == (highest{}) {
		return nil
	}
	ends, err := readEnds(w.Reads.Read(ctx), stored.lost)
	if err != nil || w.fenced.lost == stored.lost && w.fenced.ends == ends {
		return err
	}
	if err := errors.Join(w.skipIDs(ctx, stored.lost), w.failReused(ctx)); err != nil {
		return err
	}
	w.fenced.lost, w.fenced.ends = stored.lost, ends
	return nil
}

// write is DB.Write for work that calls requireSeen. It deals with a restore, and then runs work again.
// What one of the portal's own rules refuses is errRule.
func (o *Outbox) write(ctx context.Context, work func(tx *database.Tx, known highest) error) error {
	for {
		known := o.witness.highest()
		err := o.DB.Write(ctx, func(tx *database.Tx) error { return work(tx, known) })
		if rule, refused := database.RefusalOf(err); refused {
			return errRule.Sayf("La base de datos del portal lo rechaza por %s.", rule)
		}
		if !errors.Is(err, errWentBack) {
			return err
		}
		if err := o.takeRestore(ctx, known); err != nil {
			return err
		}
	}
}

// takeRestore moves the next ids past those known, records the restore, and tells of it.
func (o *Outbox) takeRestore(ctx context.Context, known highest) error {
	if err := o.skipIDs(ctx, known); err != nil {
		return err
	}
	err := o.DB.Write(ctx, func(tx *database.Tx) error {
		kept, err := readSeen(tx)
		if err != nil || !kept.behind(known) {
			return err
		}
		err = o.Journal.Record(tx, incident.Report{
			Code: incident.PortalWentBack, Subject: peer.Reservaciones, Cause: "retroceso",
			Message: fmt.Sprintf("La base de datos del portal volvió a un estado anterior. El sistema privado ya recibió hasta la reservación %d (marca %d), "+
				"pero la base solo sabe de entregas hasta la %d (marca %d). Esos ids no se le entregarán para otras reservaciones.",
				known.Reservation, known.Mark, kept.Reservation, kept.Mark),
			Context: map[string]string{"idReservacion": strconv.Itoa(known.Reservation), "idReplicacion": strconv.Itoa(known.Mark), "ultimaEntrega": known.At},
		})
		if err != nil {
			return err
		}
		// Two copies that find the same restore pick the same key, so only one stores it.
		return tx.Create(&seenRow{pollsRow + known.Reservation + known.Mark, known, kept.Reservation, kept.Mark}).Error
	})
	if err != nil {
		return fmt.Errorf("record a restore: %w", err)
	}
	return o.failReused(ctx)
}

// readEnds gives the last ids in the portal's tables, but no more than limit's.
func readEnds(tx *database.Tx, limit highest) (ends highest, err error) {
	err = tx.Raw("SELECT (SELECT MAX(idReservacion) FROM rsv_reservacion) AS idReservacion, (SELECT MAX(idReplicacion) FROM rsv_replicacion) AS idReplicacion").Scan(&ends).Error
	if err != nil {
		return highest{}, fmt.Errorf("read the last ids: %w", err)
	}
	return highest{Reservation: min(ends.Reservation, limit.Reservation), Mark: min(ends.Mark, limit.Mark)}, nil
}

// skipIDs fails only for what may pass. A portal that refuses it for good still works, since no used id is offered.
func (o *Outbox) skipIDs(ctx context.Context, used highest) error {
	err := o.DB.Write(ctx, func(tx *database.Tx) error { return spend(tx, used) })
	if err == nil || database.Transient(err) {
		return err
	}
	o.Incidents.Tell(ctx, incident.Report{
		Code: incident.PortalWentBack, Subject: peer.Reservaciones, Cause: "ids_sin_adelantar",
		Message: fmt.Sprintf("Espejo no pudo saltar los ids ya usados, y las reservaciones que los tomen quedarán en Error. "+
			"Suba el AUTO_INCREMENT de rsv_reservacion a %d, y el de rsv_replicacion a %d. La base respondió: %s", used.Reservation+1, used.Mark+1, database.Explain(err)),
	})
	return nil
}

// spend inserts a reservation and a mark under the used ids and deletes them, which moves both counters. Unlike ALTER,
// that locks no table and works through a view. Only a commit takes it to replicas, and makes SQLite keep it.
func spend(tx *database.Tx, used highest) error {
	ends, err := readEnds(tx, used)
	if err != nil || !ends.behind(used) {
		return err
	}
	filler := store.Header{State: store.Cancelled, Kind: "Socio", Arrival: "2000-01-01", Departure: "2000-01-02", RoomCount: 1, Master: store.Portal}
	if ends.Reservation < used.Reservation {
		filler.ID = used.Reservation
	}
	if err := tx.Model(&store.Member{}).Select("COALESCE(MIN(idMembresia), 0)").Scan(&filler.MemberID).Error; err != nil {
		return err
	}
	if err := tx.Omit("Beneficiary").Create(&filler).Error; err != nil {
		return err
	}
	if ends.Mark < used.Mark {
		if _, err := insertMark(tx, Mark{ID: used.Mark, ReservationID: filler.ID, State: Discarded}); err != nil {
			return err
		}
		if err := tx.Delete(&Mark{ID: used.Mark}).Error; err != nil {
			return err
		}
	}
	return tx.Delete(&filler).Error
}

// failReused closes the open marks that took a used id, so that neither Espejo nor PHP offers them.
func (o *Outbox) failReused(ctx context.Context) error {
	return o.DB.Write(ctx, func(tx *database.Tx) error {
		marks, err := markModel.AppendRows(nil, tx, "WHERE "+isOpen+" AND "+tookUsedID+tx.ForUpdate())
		if err != nil || len(marks) == 0 {
			return err
		}
		numbers, err := history.Locate(tx, reservationIDs(marks)...)
		if err != nil {
			return err
		}
		entries := make([]history.Entry, len(marks))
		for i, mark := range marks {
			if entries[i], err = o.fail(tx, mark, numbers[mark.ReservationID], usedID); err != nil {
				return err
			}
		}
		return o.History.Record(tx, entries...)
	})
}
