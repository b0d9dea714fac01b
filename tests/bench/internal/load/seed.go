package load

import (
	"database/sql"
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

// SeedHistory follows SeedReservations, on MariaDB, and brings the stored reservations to total.
// Those it adds are stays of the last ten years, each with a room, a package and an extra.
// None is the first member's. Every reservation gets a closed mark, and an entry of history.
func SeedHistory(t Target, total int) error {
	const stays = ` FROM (SELECT seq AS id, MAKEDATE(%[3]d - 11, 1) + INTERVAL seq * 3650 DIV %[2]d DAY AS day FROM seq_%[1]d_to_%[2]d) stays`
	if total <= seeded {
		return fmt.Errorf("the history must have more than the %d seeded reservations", seeded)
	}
	// The seed left ids up to rooms × seeded taken in the detail tables.
	detail := strconv.Itoa(rooms*seeded) + " + id"
	from := fmt.Sprintf(stays, seeded+1, total, year)
	for _, insert := range []string{
		fmt.Sprintf(`rsv_reservacion SELECT id, 2 + id %% %d, 'Reservado', 'Socio', day, day + INTERVAL 3 DAY, 8400, 1, NULL, NULL,
			%[2]d + id, %[2]d + id, 'Privado', 1, SHA2(id, 256), day`, members-1, firstHistoryID) + from,
		`rsv_reservacionhabitacion SELECT ` + detail + `, id, id, 1 + id % 11, 'Activo', 'Socio',
			day + INTERVAL 15 HOUR, day + INTERVAL 84 HOUR, 2, 1, 1, 8400, NULL` + from,
		`rsv_reservacionhabitacionpaquete SELECT NULL, ` + detail + `, id, 1 + id % 31,
			day + INTERVAL 15 HOUR, day + INTERVAL 84 HOUR, 7500.50, 'Activo'` + from,
		`rsv_reservacionhabitacionextra SELECT NULL, ` + detail + `, id, 1 + id % 2, 1, 870, day, day + INTERVAL 3 DAY, 4, 'Adulto'` + from,
		`rsv_replicacion SELECT id, id, 'Replicado', 1, NULL, NULL, NULL, day, day` + fmt.Sprintf(stays, 1, total, year),
		`espejo_historial SELECT idReservacion, UNIX_TIMESTAMP() * 1000000, 'cambiada', 'recepcion', '', idReservacion, idReservacionPrivado,
			reservacionNoPrivado, idMembresia, '', 0, idReservacion, '[["reservacionImporte","8000.00","8400.00"]]' FROM rsv_reservacion`,
	} {
		if _, err := t.DB.Exec("SET STATEMENT foreign_key_checks = 0 FOR INSERT INTO " + insert); err != nil {
			return fmt.Errorf("seed the history: %w", err)
		}
	}
	// A database that grew over years has its statistics up to date.
	_, err := t.DB.Exec(`ANALYZE TABLE rsv_reservacion, rsv_reservacionhabitacion, rsv_reservacionhabitacionpaquete,
		rsv_reservacionhabitacionextra, rsv_replicacion, espejo_historial`)
	return err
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
