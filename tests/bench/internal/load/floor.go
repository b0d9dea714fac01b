package load

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"
)

// The floor is one statement for each check of docs/reservations.md, one insert for each table and
// one commit. It decodes, validates and signs nothing.
type floorFunc func(*sql.DB, reservation) error

type querier interface {
	QueryRow(query string, args ...any) *sql.Row
}

var sealedAt = time.Now().Format(time.DateTime)

const selectSeal = `SELECT idReservacion, reservacionMaestro, reservacionVersionReplica, reservacionHashReplica
	FROM rsv_reservacion WHERE idReservacionPrivado = ?`

func floorCreate(db *sql.DB, r reservation) error {
	member, err := findMember(db, r)
	if err != nil {
		return err
	}
	var ignored any
	if err := db.QueryRow(selectSeal, r.id).Scan(&ignored, &ignored, &ignored, &ignored); !errors.Is(err, sql.ErrNoRows) {
		return errors.Join(fmt.Errorf("reservation %d should be new", r.id), err)
	}
	var awaitsVerdict bool
	err = db.QueryRow(`SELECT EXISTS (SELECT 1 FROM rsv_replicacion m JOIN rsv_reservacion r USING (idReservacion)
		WHERE m.replicacionEstado = 'Procesando' AND r.idMembresia = ?)`, member).Scan(&awaitsVerdict)
	if err != nil || awaitsVerdict {
		return errors.Join(errors.New("no verdict should be pending"), err)
	}
	if err := checkCatalogs(db, r); err != nil {
		return err
	}
	return transact(db, func(tx *sql.Tx) error { return inserter{tx: tx}.reservation(r, member) })
}

func floorUpdate(db *sql.DB, r reservation) error {
	member, err := findMember(db, r)
	if err != nil {
		return err
	}
	return transact(db, func(tx *sql.Tx) error {
		var id, version int
		var master, hash string
		if err := tx.QueryRow(selectSeal+" FOR UPDATE", r.id).Scan(&id, &master, &version, &hash); err != nil {
			return err
		}
		if master != "Privado" || version >= r.version || hash == r.hash() {
			return fmt.Errorf("reservation %d should need version %d", r.id, r.version)
		}
		if err := checkCatalogs(tx, r); err != nil {
			return err
		}
		room, err := readDetail(tx, id)
		if err != nil {
			return err
		}
		_, err = tx.Exec(`UPDATE rsv_reservacionhabitacion SET reservacionHabitacionImporte = ?
			WHERE idReservacionHabitacion = ?`, r.amount(0), room)
		if err != nil {
			return err
		}
		_, err = tx.Exec(`UPDATE rsv_reservacion SET idMembresia = ?, reservacionImporte = ?, reservacionVersionReplica = ?,
			reservacionHashReplica = ?, reservacionFechaReplica = NOW() WHERE idReservacion = ?`,
			member, r.total(), r.version, r.hash(), id)
		return err
	})
}

func floorEstado(db *sql.DB, ids string) ([]item, error) {
	rows, err := db.Query(`SELECT idReservacionPrivado, idReservacion, reservacionEstado, reservacionMaestro,
		reservacionVersionReplica, reservacionHashReplica, reservacionFechaReplica
		FROM rsv_reservacion WHERE idReservacionPrivado IN (` + ids + `) ORDER BY idReservacionPrivado`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	items := make([]item, 0, pageSize)
	var i item
	for rows.Next() {
		err := rows.Scan(&i.IDReservacionPrivado, &i.IDReservacionPortal, &i.ReservacionEstado, &i.ReservacionMaestro,
			&i.ReservacionVersionReplica, &i.ReservacionHashReplica, &i.ReservacionFechaReplica)
		if err != nil {
			return nil, err
		}
		items = append(items, i)
	}
	return items, rows.Err()
}

func findMember(q querier, r reservation) (id int, err error) {
	err = q.QueryRow(`SELECT idMembresia FROM wd_membresia WHERE membresiaNo = ?`, r.member()).Scan(&id)
	return id, err
}

func checkCatalogs(q querier, r reservation) error {
	var found int
	err := q.QueryRow(`SELECT (SELECT COUNT(*) FROM rsv_tipohabitacion WHERE idTipoHabitacion IN (?, ?, ?))
		+ (SELECT COUNT(*) FROM rsv_paquete WHERE idPaquete IN (?, ?, ?))
		+ (SELECT COUNT(*) FROM rsv_extras WHERE idExtra IN (?, ?))`,
		r.roomType(0), r.roomType(1), r.roomType(2), r.pack(0), r.pack(1), r.pack(2), r.extra(0), r.extra(1)).Scan(&found)
	if err == nil && found != 8 {
		err = fmt.Errorf("found %d of 8 catalogue ids", found)
	}
	return err
}

// readDetail fetches what a comparison would need, and returns the first room's id.
func readDetail(tx *sql.Tx, id int) (room int, err error) {
	rows, err := tx.Query(`SELECT * FROM rsv_reservacionhabitacion
		LEFT JOIN rsv_reservacionhabitacionpaquete USING (idReservacionHabitacion)
		LEFT JOIN rsv_reservacionhabitacionextra USING (idReservacionHabitacion)
		WHERE idReservacion = ? ORDER BY idReservacionHabitacionPrivado`, id)
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return 0, err
	}
	var current int
	fields := slices.Repeat([]any{new(any)}, len(columns))
	fields[0] = &current
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return 0, err
		}
		room = cmp.Or(room, current)
	}
	return room, rows.Err()
}
