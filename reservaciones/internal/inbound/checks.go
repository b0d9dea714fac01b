package inbound

import (
	"fmt"
	"slices"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// lateRetry is the longest that a message is expected to trail a newer one.
const lateRetry = 10 * time.Minute

type (
	memberContext struct {
		Number string `json:"membresiaNo"`
	}
	storedContext struct {
		ID int `json:"idReservacionPortal,omitzero"`
	}
	ownerContext struct {
		Number string `json:"membresiaNo"`
		ID     int    `json:"idReservacionPortal"`
	}
	versionContext struct {
		Sent    int `json:"replicaVersion"`
		Applied int `json:"reservacionVersionReplica"`
	}
)

// find makes checks 1 and 2, and counts the ids of check 6, in one statement. That is all that an
// obsolete snapshot costs.
func (c *change) find(q *database.Tx) error {
	var (
		memberID, known int
		number, found   string
	)
	s, cited := &c.stored, citedBy(c.sent.Rooms)
	countKnown, ids := cited.countKnown()
	isMember, candidate := store.MemberCandidates(c.sent.MemberNumber)
	err := database.Each(q, `SELECT m.idMembresia, membresiaNo, idReservacion, r.idMembresia, reservacionMaestro,
		reservacionVersionReplica, reservacionHashReplica, reservacionFechaReplica,
		CASE WHEN reservacionVersionReplica >= ? THEN 0 ELSE `+countKnown+` END known
		FROM wd_membresia m LEFT JOIN rsv_reservacion r ON idReservacionPrivado = ? WHERE `+isMember,
		slices.Concat([]any{c.sent.Version}, ids, []any{c.sent.Pointer, candidate}),
		[]any{&memberID, &number, &s.ID, &s.MemberID, &s.Master, &s.Version, &s.Hash, &s.AppliedAt, &known},
		func() {
			if store.SameNumber(number, c.sent.MemberNumber) && found != c.sent.MemberNumber {
				found, c.memberID, c.allKnown = number, memberID, known == len(ids)
			}
		})
	if err != nil {
		return fmt.Errorf("find the member and the reservation: %w", err)
	}
	if c.memberID == 0 {
		return errUnknownMember.Sayf("La membresía %s no existe en el portal.", c.sent.MemberNumber).With(memberContext{c.sent.MemberNumber})
	}
	return nil
}

// admit makes checks 3 to 6. They run again under the row's lock before it is written.
func (c *change) admit(q *database.Tx) error {
	if c.stored.ID == 0 {
		if err := c.noVerdictIsDue(q); err != nil { // 3
			return err
		}
		return c.cataloguesKnown(q) // 6
	}
	if err := c.privateIsMaster(q); err != nil { // 3
		return err
	}
	if err := c.versionIsNewer(); err != nil { // 4
		return err
	}
	if c.unchanged = c.sent.Hash.Valid && c.sent.Hash == c.stored.Hash; c.unchanged { // 5
		return nil
	}
	if err := c.sameMember(); err != nil { // 5b
		return err
	}
	return c.cataloguesKnown(q) // 6
}

// noVerdictIsDue holds back a snapshot that may have overtaken the verdict which sets its pointer.
func (c *change) noVerdictIsDue(q *database.Tx) error {
	if due, err := outbox.VerdictIsDue(q, c.memberID); err != nil || !due {
		return err
	}
	return errPortalIsMaster.Sayf("La membresía tiene una reservación del portal que espera su veredicto. Reintente después de enviarlo.")
}

func (c *change) privateIsMaster(q *database.Tx) error {
	if c.stored.Master == store.Private {
		return nil
	}
	// Mastery is read again beside the marks, since a verdict may have just changed both.
	stranded, err := database.Ints(q, "SELECT 1 FROM rsv_reservacion WHERE idReservacion = ? AND reservacionMaestro <> 'Privado' AND NOT "+
		outbox.HasMark(outbox.Pending, outbox.Leased), c.stored.ID)
	if err != nil {
		return fmt.Errorf("look for an open mark: %w", err)
	}
	refusal := errPortalIsMaster.With(storedContext{c.stored.ID})
	if len(stranded) == 0 {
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
	refusal := errObsolete.With(versionContext{sent.Version, stored.Version})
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
	if c.stored.MemberID == c.memberID {
		return nil
	}
	return errOtherMember.With(ownerContext{c.sent.MemberNumber, c.stored.ID}).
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
