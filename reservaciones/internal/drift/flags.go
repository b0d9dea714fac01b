package drift

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strconv"
	"time"

	"gorm.io/gorm/clause"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

const (
	// toleratedRepairs in a repairWindow are taken for accidents.
	toleratedRepairs = 3
	repairWindow     = 24 * time.Hour
	cause            = "deriva"
)

// flag is a row of espejo_derivas.
type flag struct {
	Pointer    int   `gorm:"column:idReservacionPrivado;primaryKey;autoIncrement:false"`
	Version    int   `gorm:"column:version"`
	Repairs    int   `gorm:"column:reparaciones"`
	RepairedAt int64 `gorm:"column:reparadaEn"`
}

func (flag) TableName() string { return "espejo_derivas" }

// HashSQL is a reservation's hash for the front desk: NULL while its rows are known to have drifted.
// Nothing has, as a rule, and the server finds that out once for all rows.
const HashSQL = `CASE WHEN NOT EXISTS (SELECT 1 FROM espejo_derivas) THEN reservacionHashReplica WHEN (SELECT d.version FROM espejo_derivas d WHERE d.idReservacionPrivado = rsv_reservacion.idReservacionPrivado)
	= reservacionVersionReplica THEN NULL ELSE reservacionHashReplica END`

// flagged gives the version at which each drifted reservation was found.
func flagged(tx *database.Tx) (map[store.Pointer]int, error) {
	var flags []flag
	if err := tx.Find(&flags, "version <> ?", none).Error; err != nil {
		return nil, fmt.Errorf("read the drift: %w", err)
	}
	versions := make(map[store.Pointer]int, len(flags))
	for _, f := range flags {
		versions[store.Pointer(f.Pointer)] = f.Version
	}
	return versions, nil
}

// reflag makes the flags of the compared reservations those of the drifted. A flag that a repair has overtaken
// is of an older version, and so counts for nothing.
func reflag(ctx context.Context, db *database.DB, compared []store.Pointer, standing map[store.Pointer]int, drifted []Digest) error {
	var changed []flag
	for _, d := range drifted {
		if version, known := standing[d.Pointer]; !known || version != d.Version {
			changed = append(changed, flag{Pointer: int(d.Pointer), Version: d.Version})
		}
		delete(standing, d.Pointer)
	}
	for _, pointer := range compared {
		if _, ended := standing[pointer]; ended {
			changed = append(changed, flag{Pointer: int(pointer), Version: none})
		}
	}
	if len(changed) == 0 {
		return nil
	}
	return db.Write(ctx, func(tx *database.Tx) error {
		for some := range slices.Chunk(changed, chunk) {
			if err := tx.Clauses(clause.OnConflict{DoUpdates: clause.AssignmentColumns([]string{"version"})}).Create(some).Error; err != nil {
				return fmt.Errorf("store the drift: %w", err)
			}
		}
		return nil
	})
}

// Repaired ends a reservation's drift, in the transaction that has just recorded its repair.
func Repaired(tx *database.Tx, pointer store.Pointer, now time.Time) error {
	repairs, err := history.CountSince(tx, pointer, history.Repaired, now.Add(-repairWindow))
	if err != nil {
		return err
	}
	return tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(&flag{int(pointer), none, repairs, now.Unix()}).Error
}

// Case is a reservation that needs a person, because it has drifted or keeps drifting.
type Case struct {
	Pointer store.Pointer
	// ID is 0 if the reservation was deleted.
	ID    int
	Folio sql.NullInt64
	// Drifted is false for one that keeps being edited, and is mended for now.
	Drifted, Recurs bool
}

// Cases lists what the sweeps have found, by private id. It takes only some ids, if any are given.
func Cases(tx *database.Tx, now time.Time, only ...store.Pointer) (cases []Case, err error) {
	chosen := ""
	if only != nil {
		chosen = " AND d.idReservacionPrivado IN " + database.List(only)
	}
	var (
		c                Case
		drifted, repairs int
	)
	err = database.Each(tx, `SELECT d.idReservacionPrivado, r.idReservacion, r.reservacionNoPrivado,
		d.version = h.version AND d.version = COALESCE(r.reservacionVersionReplica, d.version), CASE WHEN reparadaEn > ? THEN reparaciones ELSE 0 END
		FROM espejo_derivas d JOIN espejo_huellas h ON h.idReservacionPrivado = d.idReservacionPrivado AND h.version <> ?
		LEFT JOIN rsv_reservacion r ON r.idReservacionPrivado = d.idReservacionPrivado WHERE (d.version <> ? OR reparaciones > ?)`+chosen+" ORDER BY 1",
		[]any{now.Add(-repairWindow).Unix(), none, none, toleratedRepairs}, []any{&c.Pointer, &c.ID, &c.Folio, &drifted, &repairs}, func() {
			c.Drifted, c.Recurs = drifted == 1, repairs+drifted > toleratedRepairs
			if c.Drifted || c.Recurs {
				cases = append(cases, c)
			}
		})
	if err != nil {
		return nil, fmt.Errorf("read the drift: %w", err)
	}
	return cases, nil
}

func (c Case) report() incident.Report {
	subject := strconv.Itoa(int(c.Pointer))
	report := incident.Report{Code: incident.Drift, Subject: subject, Cause: cause, Context: map[string]string{"idReservacionPrivado": subject}}
	name := "reservación " + subject + " del sistema privado"
	if c.Folio.Valid {
		name += fmt.Sprintf(" (folio %d)", c.Folio.Int64)
	}
	if c.ID != 0 {
		report.Context["idReservacion"] = strconv.Itoa(c.ID)
	}
	switch {
	case c.Recurs:
		report.Occurrences = toleratedRepairs + 1 // so that people hear the news
		report.Message = "Algo en el portal sigue cambiando la " + name + ": ya se reparó tres veces en un día, y volvió a cambiar. Busque el programa o el trigger que la edita."
	case c.ID == 0:
		report.Message = "La " + name + " se borró de la base de datos del portal, y sus habitaciones parecen libres."
	default:
		report.Message = "La " + name + " se editó directamente en la base de datos del portal, y ya no es igual a la de recepción."
	}
	return report
}
