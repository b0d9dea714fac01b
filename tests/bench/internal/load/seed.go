package load

import (
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// SeedMembers is all that the catalogue workloads start from.
func SeedMembers(t Target) error {
	return t.seed(func(in inserter) error {
		_, err := in.rows("wd_membresia (membresiaNo, membresiaNombre)", members, func(i int) []any {
			number := strconv.Itoa(firstMember + i)
			return []any{number, "Socio " + number}
		})
		return err
	})
}

// SeedReservations follows SeedMembers. It writes the catalogue's headers and the starting
// reservations, the same for every target.
func SeedReservations(t Target, s Snapshot) error {
	return t.seed(func(in inserter) error {
		for name, table := range map[string]string{"tipoHabitacion": "rsv_tipohabitacion", "paquete": "rsv_paquete", "extra": "rsv_extras"} {
			if err := in.list(table, s.lists[name]); err != nil {
				return err
			}
		}
		for i := range seeded {
			r := reservation{firstID + i, seededVersion}
			member, err := findMember(in.tx, r)
			if err != nil {
				return fmt.Errorf("member %s: %w", r.member(), err)
			}
			if err := in.reservation(r, member); err != nil {
				return err
			}
		}
		return nil
	})
}

// SeedPrices follows SeedReservations. It puts next year on sale, with so many rooms that none sells out.
func SeedPrices(t Target, s Snapshot) error {
	return t.seed(func(in inserter) error {
		if _, err := in.tx.Exec("UPDATE rsv_tipohabitacion SET tipoHabitacionCantidad = ?", stock); err != nil {
			return err
		}
		return in.list("rsv_tipohabitacionprecio", s.later(1).lists["tipoHabitacionPrecio"])
	})
}

// Days for the row seq of a sequence table: of the last ten years, and of the next.
var (
	pastDay   = fmt.Sprintf("MAKEDATE(%d, 1) + INTERVAL seq * 97 %% 3650 DAY", year-11)
	comingDay = fmt.Sprintf("MAKEDATE(%d, 1) + INTERVAL seq * 97 %% 359 DAY", year+1)
)

// SeedHistory follows SeedReservations, on MariaDB, and brings the stored reservations to total.
// Those it adds are stays of the last ten years, each with a room, a package and an extra.
// None is the first member's. Every reservation gets a closed mark, and an entry of history.
func SeedHistory(t Target, total int) error { return seedStays(t, total, seeded) }

// SeedClub is SeedHistory with more current stays. Half of all reservations were booked and paid online.
func SeedClub(t Target, total, current int) error {
	const online = " FROM rsv_reservacion JOIN rsv_replicacion USING (idReservacion) WHERE idReservacion % 2 = 0 ORDER BY idReservacion"
	return errors.Join(seedStays(t, max(total, seeded+1), current), insertAll(t.DB,
		// Espejo watches a booking's money until 90 days after its stay.
		"espejo_ventas SELECT idReservacion, idReservacion, 'sitio', idReservacion, reservacionFechaSalida >= CURRENT_DATE - INTERVAL 90 DAY"+online,
		`espejo_pagos (idReservacion, tipo, referencia, importe, estado, instante, fecha)
			SELECT idReservacion, 'PAGO', idReservacion, reservacionImporte, 'CONFIRMADO', replicacionFechaAlta, replicacionFechaAlta`+online,
		`espejo_seguimiento (idReservacion, idMembresia, idHabitacion, llegada, vencida, total, cambios, enLinea, marcaAlta) SELECT idReservacion, idMembresia,
			(SELECT MIN(idReservacionHabitacion) FROM rsv_reservacionhabitacion h WHERE h.idReservacion = rsv_reservacion.idReservacion),
			reservacionFechaLlegada, 0, reservacionImporte, 0, 1, replicacionFechaAlta`+online))
}

func seedStays(t Target, total, current int) error {
	if total <= seeded {
		return fmt.Errorf("the history must have more than the %d seeded reservations", seeded)
	}
	from := fmt.Sprintf(" FROM (SELECT seq AS id, IF(seq <= %d, %s, %s) AS day FROM seq_%d_to_%d) stays", current, comingDay, pastDay, seeded+1, total)
	// The seed left ids up to rooms × seeded taken in the detail tables.
	detail := strconv.Itoa(rooms*seeded) + " + id"
	err := insertAll(t.DB,
		fmt.Sprintf(`rsv_reservacion SELECT id, 2 + id %% %d, 'Reservado', 'Socio', day, day + INTERVAL 3 DAY, 8400, 1, NULL, NULL,
			%[2]d + id, %[2]d + id, 'Privado', 1, SHA2(id, 256), day`, members-1, firstHistoryID)+from,
		`rsv_reservacionhabitacion SELECT `+detail+`, id, id, 1 + id % 11, 'Activo', 'Socio',
			day + INTERVAL 15 HOUR, day + INTERVAL 84 HOUR, 2, 1, 1, 8400, NULL`+from,
		`rsv_reservacionhabitacionpaquete SELECT NULL, `+detail+`, id, 1 + id % 31,
			day + INTERVAL 15 HOUR, day + INTERVAL 84 HOUR, 7500.50, 'Activo'`+from,
		`rsv_reservacionhabitacionextra SELECT NULL, `+detail+`, id, 1 + id % 2, 1, 870, day, day + INTERVAL 3 DAY, 4, 'Adulto'`+from,
		// They were made in the order of their ids, over the last year.
		fmt.Sprintf(`rsv_replicacion SELECT seq, seq, 'Replicado', 1, NULL, NULL, NULL, made, made
			FROM (SELECT seq, NOW() - INTERVAL (%d - seq) * 31536000 DIV %[1]d SECOND AS made FROM seq_1_to_%[1]d) marks`, total),
		`espejo_historial SELECT idReservacion, UNIX_TIMESTAMP(replicacionFechaAlta) * 1000000, 'cambiada', 'recepcion', '', idReservacion, idReservacionPrivado,
			reservacionNoPrivado, idMembresia, '', 0, idReservacion, '[["reservacionImporte","8000.00","8400.00"]]'
			FROM rsv_reservacion JOIN rsv_replicacion USING (idReservacion)`)
	if err != nil {
		return err
	}
	// A database that grew over years has its statistics up to date.
	_, err = t.DB.Exec(`ANALYZE TABLE rsv_reservacion, rsv_reservacionhabitacion, rsv_reservacionhabitacionpaquete,
		rsv_reservacionhabitacionextra, rsv_replicacion, espejo_historial`)
	return err
}

// insertAll takes what follows each INSERT INTO, and commits them together.
func insertAll(db *sql.DB, inserts ...string) error {
	return transact(db, func(tx *sql.Tx) error {
		for _, insert := range inserts {
			if _, err := tx.Exec("SET STATEMENT foreign_key_checks = 0 FOR INSERT INTO " + insert); err != nil {
				return fmt.Errorf("seed %.40s: %w", insert, err)
			}
		}
		return nil
	})
}

func (t Target) seed(write func(inserter) error) error {
	if err := transact(t.DB, func(tx *sql.Tx) error { return write(inserter{tx, t.SQLite}) }); err != nil {
		return fmt.Errorf("seed: %w", err)
	}
	return nil
}

func (in inserter) list(table string, list []row) error {
	columns := slices.Sorted(maps.Keys(list[0]))
	_, err := in.rows(table+" ("+strings.Join(columns, ",")+")", len(list), func(i int) (values []any) {
		for _, column := range columns {
			values = append(values, list[i][column])
		}
		return values
	})
	return err
}
