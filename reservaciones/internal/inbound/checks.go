package inbound

import (
	"fmt"
	"slices"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/reservaciones/internal/drift"
	"github.com/espejo-replica/espejo/reservaciones/internal/held"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// lateRetry is the longest that a message is expected to trail a newer one.
const lateRetry = 10 * time.Minute

// refusalContext holds what a refusal names; each sets only the fields that concern it.
type refusalContext struct {
	Member  string `json:"membresiaNo,omitzero"`
	ID      int    `json:"idReservacionPortal,omitzero"`
	Sent    int    `json:"replicaVersion,omitzero"`
	Applied int    `json:"reservacionVersionReplica,omitzero"`
	Rule    string `json:"regla,omitzero"`
}

// checked is what the checks read of a stored reservation.
var checked = database.ModelOf[store.Header]("ID", "MemberID", "Master", "Version", "Hash", "AppliedAt")

// find makes check 1 of docs/reservations.md, and reads what the others need.
func (c *change) find(q *database.Tx) error {
	countKnown, ids := citedBy(c.sent.Rooms).countKnown()
	var known int
	err := c.findWith(q, ", "+held.VersionSQL+", "+held.MalformedVersionSQL+", "+sales.LastIDSQL+", "+countKnown+", "+drift.Digests.Listed,
		" LEFT JOIN "+drift.Digests.Table+" ON "+drift.Digests.Table+".idReservacionPrivado = ?",
		slices.Concat([]any{c.sent.Pointer, c.sent.Pointer}, ids, []any{c.sent.Pointer}),
		append([]any{&c.heldVersion, &c.malformedVersion, &c.lastSale, &known}, drift.Digests.Targets(&c.digest)...)...)
	c.allKnown = known == len(ids)
	return err
}

// refuseIfObsolete makes checks 1 and 4 alone, for which the server opens three tables and not nine.
func (c *change) refuseIfObsolete(q *database.Tx) error {
	if err := c.findWith(q, "", "", nil); err != nil || c.stored.Master != store.Private {
		return err
	}
	return c.versionIsNewer()
}

// findWith reads the member, the stored reservation and some more columns. Its one hand-written
// statement is all that an obsolete snapshot costs, and BenchmarkChannel shows that it pays.
func (c *change) findWith(q *database.Tx, columns, join string, args []any, targets ...any) error {
	var (
		memberID int
		number   string
		row      store.Header
	)
	sent := c.sent
	c.found = found{}
	isMember, candidate := store.MemberCandidates(sent.MemberNumber)
	err := database.Each(q, "SELECT "+checked.Listed+", m.idMembresia, membresiaNo, "+held.AppliedVersionSQL+columns+
		" FROM wd_membresia m"+join+" LEFT JOIN rsv_reservacion ON rsv_reservacion.idReservacionPrivado = ? WHERE "+isMember,
		slices.Concat([]any{sent.Pointer}, args, []any{sent.Pointer, candidate}),
		slices.Concat(checked.Targets(&row), []any{&memberID, &number, &c.replayedVersion}, targets),
		func() {
			if store.SameNumber(number, sent.MemberNumber) && c.memberNumber != sent.MemberNumber {
				c.stored, c.memberNumber, c.memberID = row, number, memberID
			}
		})
	if err != nil {
		return fmt.Errorf("find the member and the reservation: %w", err)
	}
	if c.memberID == 0 {
		return errUnknownMember.Sayf("La membresía %s no existe en el portal.", sent.MemberNumber).With(refusalContext{Member: sent.MemberNumber})
	}
	return nil
}

// admit makes checks 2 to 6. For a stored reservation they run again under its lock.
func (c *change) admit(q *database.Tx) error {
	if c.stored.ID == 0 {
		if err := c.noVerdictIsDue(q); err != nil { // 2
			return err
		}
		return c.cataloguesKnown(q) // 6
	}
	if err := c.deskIsMaster(q); err != nil { // 3
		return err
	}
	if err := c.versionIsNewer(); err != nil { // 4
		return err
	}
	if c.changesNothing() { // 5
		return nil
	}
	if err := c.sameMember(); err != nil { // 5b
		return err
	}
	return c.cataloguesKnown(q) // 6
}

func (c *change) changesNothing() bool {
	return c.sent.Hash.Valid && c.sent.Hash == c.stored.Hash && !c.edited
}

// repeatsReplay tells whether the front desk sent again what was applied from a held snapshot. It has
// seen only a refusal of that, so it must not be told that it is obsolete.
func (c *change) repeatsReplay() bool {
	return c.sent.Version == c.stored.Version && c.stored.Version == c.replayedVersion && c.sent.Hash == c.stored.Hash
}

// noVerdictIsDue holds back a snapshot that may have overtaken the verdict which sets its pointer.
// Every new reservation costs this hand-written statement, so the same one looks for a lookalike.
func (c *change) noVerdictIsDue(q *database.Tx) error {
	var due int
	if err := database.Each(q, "SELECT "+outbox.VerdictIsDueSQL+", "+lookalikeSQL,
		[]any{c.memberID, c.sent.Arrival, c.sent.Departure, c.memberID, c.sent.Arrival, c.sent.Departure}, []any{&due, &c.lookalike}, func() {}); err != nil {
		return fmt.Errorf("look for a mark that awaits its verdict: %w", err)
	}
	if due == 0 {
		return nil
	}
	return errPortalIsMaster.Sayf("La membresía tiene una reservación del portal que espera su veredicto. Reintente después de enviarlo.")
}

func (c *change) deskIsMaster(q *database.Tx) error {
	if c.stored.Master == store.Private {
		return nil
	}
	// Mastery is read again beside the marks, since a verdict may have just changed both.
	var stranded int64
	if err := q.Model(&store.Header{}).Where("idReservacion = ? AND reservacionMaestro <> ?", c.stored.ID, store.Private).
		Where("NOT " + outbox.HasMark(outbox.Pending, outbox.Leased)).Count(&stranded).Error; err != nil {
		return fmt.Errorf("look for an open mark: %w", err)
	}
	refusal := errPortalIsMaster.With(refusalContext{ID: c.stored.ID})
	if stranded == 0 {
		return refusal.Sayf("El portal aún es el maestro de esta reservación, que espera su veredicto.")
	}
	return raising(incident.Contradiction, refusal.Sayf(
		"El portal aún es el maestro de su reservación %d, y ningún veredicto está por llegar: hace falta «espejo reservations handover».", c.stored.ID))
}

func (c *change) versionIsNewer() error {
	sent, stored := c.sent.Seal, c.stored.Seal
	if sent.Version > stored.Version {
		return nil
	}
	refusal := errObsolete.With(refusalContext{Sent: sent.Version, Applied: stored.Version})
	if sent.Hash.String == stored.Hash.String || sent.Version < stored.Version && !c.appliedLongAgo() {
		return refusal
	}
	return raising(incident.VersionsWentBack, refusal.Sayf(
		"Llegó la versión %d con otro contenido, y el portal ya tiene la %d: el sistema privado pudo ser restaurado.", sent.Version, stored.Version))
}

func (c *change) appliedLongAgo() bool {
	at, err := time.ParseInLocation(time.DateTime, c.stored.AppliedAt.String, c.now.Location())
	return err == nil && c.now.Sub(at) > lateRetry
}

func (c *change) sameMember() error {
	if c.stored.MemberID == c.memberID || c.digest.Binds(c.stored) && c.digest.MemberID == c.memberID { // an edit may have changed the member
		return nil
	}
	return errOtherMember.With(refusalContext{Member: c.sent.MemberNumber, ID: c.stored.ID}).
		Sayf("Llegó con la membresía %s, pero ese id es de la reservación %d del portal, que pertenece a otra.", c.sent.MemberNumber, c.stored.ID)
}

func (c *change) cataloguesKnown(q *database.Tx) error {
	if c.allKnown {
		return nil
	}
	unknown, err := citedBy(c.sent.Rooms).unknown(q)
	if err != nil || unknown.count() == 0 { // the catalogue has just arrived
		return err
	}
	return errUnknownCatalogue.Sayf("El catálogo del portal no tiene %s.", unknown).With(unknown)
}
