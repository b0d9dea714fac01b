package load

import (
	"database/sql"
	"errors"
	"fmt"
	"time"
)

// A Desk has the tables of the manual's example front desk.
type Desk struct{ DB *sql.DB }

// Seed adds the members, eleven room types on sale next year, and reservations like those of EntranteNew.
func (d Desk) Seed(current, ended int) error {
	err := insertAll(d.DB,
		fmt.Sprintf("wd_membresia (membresiaNo, membresiaNombre) SELECT seq, CONCAT('Socio ', seq) FROM seq_%d_to_%d", firstMember, firstMember+members-1),
		fmt.Sprintf("rsv_tipohabitacion SELECT seq, CONCAT('Tipo ', seq), %d, '1', '1', 'A' FROM seq_1_to_11", stock),
		fmt.Sprintf("rsv_tipohabitacionprecio SELECT seq, 'S', %d, 3100 FROM seq_1_to_11", year+1),
		"rsv_paquete (idPaquete, paqueteAlias, paqueteEstado) VALUES (1, 'Paquete', 'A')",
		"rsv_extras VALUES (1, 'Extra', 'A')")
	return errors.Join(err, d.add(1_000_000, ended, pastDay), d.add(1_000_000+ended, current, comingDay))
}

// Grow adds current stays.
func (d Desk) Grow(current int) error { return d.add(10_000_000, current, comingDay) }

func (d Desk) add(after, count int, day string) error {
	stays := fmt.Sprintf(" FROM (SELECT seq AS id, %s AS day FROM seq_%d_to_%d) stays", day, after+1, after+count)
	each := fmt.Sprintf("%s, seq_1_to_%d room", stays, rooms)
	room := fmt.Sprintf("id * %d + seq", rooms)
	return insertAll(d.DB,
		fmt.Sprintf("rsv_reservacion SELECT id, id, 1 + id %% %d, NULL, 'R', 'S', day, day + INTERVAL 3 DAY, 25200, %d, '%s'", members, rooms, notes)+stays,
		"rsv_reservacionhabitacion SELECT "+room+", id, 1 + (id + seq) % 11, 'A', 'S', day + INTERVAL 15 HOUR, day + INTERVAL 84 HOUR, 2, 1, 1, 8400, NULL"+each,
		"rsv_reservacionhabitacionpaquete SELECT "+room+", "+room+", 1, day + INTERVAL 15 HOUR, day + INTERVAL 84 HOUR, 7500.50, 'A'"+each,
		"rsv_reservacionhabitacionextra SELECT "+room+", "+room+", 1, 1, 870, day, day + INTERVAL 3 DAY, 4, 'A'"+each)
}

// Confirmed books, and waits until the desk's verdict has reached the portal.
func Confirmed(t Target) (Workload, error) {
	s, err := openShop(t)
	return Workload{Workers: 1, do: func(w *worker, n int) (time.Duration, error) {
		time.Sleep(settle)
		began := time.Now()
		id, _, err := s.sell(&w.client, n)
		state := "Pendiente"
		for err == nil && state == "Pendiente" && time.Since(began) < time.Minute {
			time.Sleep(time.Millisecond)
			err = t.DB.QueryRow("SELECT reservacionEstado FROM rsv_reservacion WHERE idReservacion = ?", id).Scan(&state)
		}
		if err == nil && state != "Reservado" {
			err = fmt.Errorf("booking %d is %s", id, state)
		}
		return time.Since(began), err
	}}, err
}
