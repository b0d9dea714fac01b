package desk

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/espejo-replica/espejo/gateway/client/reservaciones"
	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/portal"
	service "github.com/espejo-replica/espejo/reservaciones"
)

func (v *verification) compareRows(ctx context.Context, db *database.DB) (err error) {
	v.edited, err = service.Drifted(ctx, db)
	v.report.totals.Rows = true
	return err
}

// searchPortal adds what no route can tell.
func (v *verification) searchPortal(ctx context.Context, db *database.DB) error {
	return db.Snapshot(ctx, func(tx *database.Tx) error {
		highest, err := portal.HighestPointers(tx)
		if err != nil {
			return err
		}
		totals := &portalTotals{Highest: highest}
		v.report.totals.Portal = totals
		err = tx.Table(portal.Reservations).Where("idReservacionPrivado IS NULL AND reservacionEstado = 'Reservado'").Count(&totals.WithoutPointer).Error
		if err != nil {
			return err
		}
		return v.addUnlisted(tx)
	})
}

func (v *verification) openPortal(ctx context.Context) (*database.DB, error) {
	config, err := cli.Config[database.Config](v.env)
	switch {
	case config.Connection == "" && config.URL == "":
		return nil, errors.New("DB_CONNECTION is not set")
	case err != nil:
		return nil, err
	case config.Connection == "sqlite":
		if _, err := os.Stat(config.Database); err != nil { // opening it would create it
			return nil, err
		}
	}
	db, err := database.Open(config, database.Pool{Connections: 1, Patient: true})
	if err != nil {
		return nil, err
	}
	// On the front desk's machine, DB_* in a Laravel .env name its own database, which has no pointers.
	if err := db.Read(ctx).Exec("SELECT idReservacionPrivado FROM rsv_reservacion WHERE 1 = 0").Error; err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func (v *verification) addUnlisted(tx *database.Tx) error {
	slices.Sort(v.listed)
	rows, err := tx.Raw(`SELECT idReservacionPrivado, idReservacion, reservacionEstado, reservacionMaestro,
		reservacionVersionReplica, COALESCE(reservacionHashReplica, '')
		FROM rsv_reservacion WHERE idReservacionPrivado IS NOT NULL ORDER BY idReservacionPrivado`).Rows()
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var id int32
		var s reservaciones.State
		if err := rows.Scan(&id, &s.PortalID, &s.State, &s.Master, &s.Version, &s.Hash); err != nil {
			return err
		}
		if _, listed := slices.BinarySearch(v.listed, id); !listed {
			v.report.add(finding{Kind: portalOnly, PrivateID: int64(id), Portal: portalSide(s)})
		}
	}
	return rows.Err()
}
