package history

import (
	"fmt"
	"time"

	"gorm.io/gorm"

	"github.com/espejo-replica/espejo/internal/database"
)

// Sighting is an entry without its changes: enough to list its reservation.
type Sighting struct {
	ID, Pointer int
	Folio       int64
	Member      string
	Kind        Kind
	At          int64
}

func sightings(query *gorm.DB) (found []Sighting, err error) {
	err = query.Select("idReservacion AS id, idReservacionPrivado AS pointer, reservacionNo AS folio, membresiaNo AS member, tipo AS kind, fecha AS at").
		Order(row{}.TableName() + ".id DESC").Scan(&found).Error
	if err != nil {
		return nil, fmt.Errorf("read the history: %w", err)
	}
	return found, nil
}

// Latest gives the newest entries.
func Latest(tx *database.Tx, limit int) ([]Sighting, error) {
	return sightings(tx.Model(&row{}).Limit(limit))
}

// Between gives the entries of a kind from one time until another, newest first.
func Between(tx *database.Tx, kind Kind, from, to time.Time, limit int) ([]Sighting, error) {
	recent, err := since(tx, from)
	if err != nil {
		return nil, err
	}
	return sightings(recent.Where("tipo = ? AND fecha >= ? AND fecha < ?", kind, from.UnixMicro(), to.UnixMicro()).Limit(limit))
}

// LastUnder gives the newest entry under each of some private ids.
func LastUnder(tx *database.Tx, pointers []int) ([]Sighting, error) {
	var latest []int
	if err := tx.Model(&row{}).Where("idReservacionPrivado IN "+database.List(pointers)).Group("idReservacionPrivado").Pluck("MAX(id)", &latest).Error; err != nil {
		return nil, fmt.Errorf("read the history: %w", err)
	}
	return sightings(tx.Model(&row{}).Where("id IN " + database.List(latest)))
}

// RefusedOf gives the refusals of some members' reservations that the portal does not have, newest first.
func RefusedOf(tx *database.Tx, members []string) ([]Sighting, error) {
	return sightings(tx.Model(&row{}).Where("idReservacionPrivado IN (SELECT f.idReservacionPrivado FROM espejo_historial_rehusos f"+
		" WHERE NOT EXISTS (SELECT 1 FROM rsv_reservacion r WHERE r.idReservacionPrivado = f.idReservacionPrivado)) AND tipo = ? AND membresiaNo IN ?", Refused, members))
}

// HasFolio tells whether any entry is under a folio.
func HasFolio(tx *database.Tx, folio int) (bool, error) {
	found, err := sightings(tx.Model(&row{}).Where("reservacionNo = ?", folio).Limit(1))
	return len(found) > 0, err
}

// quarter is the step of every zone's offset, so no day begins within one.
const quarter = 15 * time.Minute

// Quarter counts the entries of one kind in a quarter of an hour, whose Start is in Unix microseconds.
type Quarter struct {
	Start int64
	Kind  Kind
	Count int
}

// Quarters counts the entries of some kinds from a time on.
func Quarters(tx *database.Tx, from time.Time, kinds ...Kind) (found []Quarter, err error) {
	recent, err := since(tx, from)
	if err == nil {
		err = recent.Select(fmt.Sprintf("fecha - fecha %% %d AS start, tipo AS kind, COUNT(*) AS count", quarter.Microseconds())).
			Where("tipo IN ?", kinds).Group("start, kind").Scan(&found).Error
	}
	return found, err
}

func since(tx *database.Tx, from time.Time) (*gorm.DB, error) {
	return database.Since(tx, row{}.TableName(), "id", fmt.Sprint("fecha >= ", from.UnixMicro()))
}
