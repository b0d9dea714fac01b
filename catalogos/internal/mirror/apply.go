package mirror

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/espejo-replica/espejo/catalogos/internal/history"
	"github.com/espejo-replica/espejo/catalogos/internal/snapshot"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/httpx"
)

// lateRetry is how long after an apply an older snapshot can still be a message that was under way.
const lateRetry = 10 * time.Minute

// refusalAttempts is how often the database must refuse a row, each time planned afresh, for it to be no race.
const refusalAttempts = 3

// An outcome is how an apply ended.
type outcome struct {
	motivo, message string
}

var (
	applied   = outcome{"", "Catálogos aplicados."}
	unchanged = outcome{"sin_cambios", "Los catálogos ya estaban al día."}
	outdated  = outcome{"version_anterior", "Estos catálogos son anteriores a los del portal y no se aplicaron."}
)

// A result is what an apply did.
type result struct {
	outcome
	receipt
}

type receipt struct {
	// Hash is the one that is sealed when the apply ends.
	Hash    string  `json:"hash"`
	Summary summary `json:"resumen"`
}

func (m *Mirror) serveApply(c *gin.Context) (httpx.Reply[receipt], error) {
	ctx := c.Request.Context()
	sent, err := m.readSnapshot(ctx)
	if err != nil {
		m.reportRefusal(ctx, err)
		return httpx.Reply[receipt]{}, err
	}
	done, err := m.apply(ctx, sent)
	if rule, refused := database.RefusalOf(err); refused {
		err = refusedBy(rule)
		m.reportRefusal(ctx, err)
	}
	if err != nil {
		return httpx.Reply[receipt]{}, asContention(err)
	}
	reply := httpx.OK(done.motivo, done.message, done.receipt)
	reply.Applied = new(done.outcome == applied)
	return reply, nil
}

func (m *Mirror) apply(ctx context.Context, sent *snapshot.Snapshot) (done result, err error) {
	// Nearly every snapshot is the sealed one again: one read answers it, with no transaction.
	if !sent.Repair {
		sealed, kept, err := readHashes(m.db.Read(ctx))
		if sealed == sent.Hash && kept != sent.Hash {
			err = m.adopt(ctx, sent)
		}
		if err != nil || sealed == sent.Hash {
			return result{outcome: unchanged, receipt: receipt{Hash: sent.Hash}}, err
		}
	}
	for range refusalAttempts {
		err = m.write(ctx, func(tx *database.Tx) (err error) {
			done, err = m.applyLocked(tx, sent)
			return err
		})
		if _, refused := database.RefusalOf(err); !refused {
			break
		}
	}
	return done, err
}

func (m *Mirror) write(ctx context.Context, work func(*database.Tx) error) error {
	return m.writers.Run(ctx, func() error { return m.db.WriteOnce(ctx, work) })
}

// adopt keeps a snapshot that PHP sealed. If the database is busy or takes no
// writes, the rates are up to date all the same, and the next snapshot tries again.
func (m *Mirror) adopt(ctx context.Context, sent *snapshot.Snapshot) error {
	err := m.write(ctx, func(tx *database.Tx) error {
		now := m.clock.Now()
		last, err := lockSeal(tx, now.Location())
		if err != nil || last.hash != sent.Hash {
			return err
		}
		work, err := planFor(tx, sent)
		if err != nil {
			return err
		}
		return remember(tx, now, last, sent, work)
	})
	if database.Transient(err) || database.ObstacleOf(err) != 0 || errors.Is(err, errContention) {
		return nil
	}
	return err
}

func (m *Mirror) applyLocked(tx *database.Tx, sent *snapshot.Snapshot) (result, error) {
	last, err := lockSeal(tx, m.clock.Now().Location())
	if err != nil {
		return result{}, err
	}
	decided, warning := m.cut(sent, last)
	done := result{decided, receipt{Hash: last.hash}}
	if decided == applied {
		done.Hash = sent.Hash
	}
	if warning != (alarm{}) {
		if err := m.journal.Record(tx, warning.report(map[string]string{"recibido": sent.Hash, "sellado": done.Hash})); err != nil {
			return result{}, err
		}
	}
	if decided != applied {
		return done, nil
	}
	work, err := planFor(tx, sent)
	if err != nil {
		return result{}, err
	}
	now := m.clock.Now()
	if err := work.write(tx, history.Apply{At: now, Origin: history.FrontDesk, Hash: sent.Hash}); err != nil {
		return result{}, err
	}
	done.Summary = work.summary()
	return done, m.writeSeal(tx, now, last, sent, work)
}

// cut decides from the seal alone whether a snapshot is applied, and what a person must hear of it.
func (m *Mirror) cut(sent *snapshot.Snapshot, last seal) (outcome, alarm) {
	now := m.clock.Now()
	generated := sent.GeneratedAt(now.Location())
	overtaken := !generated.IsZero() && generated.UnixMicro() < last.generatedAt && !last.counters.Behind(sent.Counters) && sent.Hash != last.hash
	switch {
	case sent.Hash == last.hash && !sent.Repair:
		return unchanged, alarm{}
	case sent.Force, !overtaken && (sent.Repair || !sent.Counters.Behind(last.counters)):
		return applied, alarm{}
	case !overtaken && !slices.Contains(last.history, sent.Hash):
		return applied, countersReset
	case now.Sub(last.appliedAt) > lateRetry:
		return outdated, senderRestored
	default:
		return outdated, alarm{}
	}
}
