package inbound_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/reservaciones/internal/replicatest"
)

// detail lists the rows in order, each with its kind, its room's pointer, its own, and its state if it has one.
func detail(t *testing.T, p *portal) []string {
	t.Helper()
	rooms := p.DB.Rows(t, "SELECT 'room', idReservacionHabitacionPrivado, reservacionHabitacionEstado FROM rsv_reservacionhabitacion")
	const ofRoom = " JOIN rsv_reservacionhabitacion USING (idReservacionHabitacion)"
	return slices.Sorted(slices.Values(slices.Concat(rooms,
		p.DB.Rows(t, "SELECT 'package', idReservacionHabitacionPrivado, idReservacionHabitacionPaquetePrivado, reservacionHabitacionPaqueteEstado"+
			" FROM rsv_reservacionhabitacionpaquete"+ofRoom),
		p.DB.Rows(t, "SELECT 'extra', idReservacionHabitacionPrivado, idReservacionHabitacionExtraPrivado FROM rsv_reservacionhabitacionextra"+ofRoom))))
}

func TestADroppedRoomIsCancelledAndComesBackAsItWas(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		both := snapshot(7).Rooms(roomOf(1, 5), roomOf(2, 5))
		p.Expect("200", entrante, both.Version(1))
		tables := []string{"rsv_reservacionhabitacion", "rsv_reservacionhabitacionpaquete", "rsv_reservacionhabitacionextra"}
		before := p.DB.Dump(t, tables...)

		p.Expect("200", entrante, both.Version(2).Rooms())
		assert.ElementsMatch(t, []string{
			"room|1|Cancelado", "package|1|5|Cancelado", "extra|1|5", "room|2|Cancelado", "package|2|5|Cancelado", "extra|2|5",
		}, detail(t, p))
		p.Expect("200", entrante, both.Version(3).Rooms(roomOf(2, 5), roomOf(1, 5)))
		assert.Equal(t, before, p.DB.Dump(t, tables...))
	})
}

func TestRowsWithoutAPointerAreDropped(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Book("Replicado", 1, 1)
		p.Set(1, "idReservacionPrivado = 7, reservacionMaestro = 'Privado'")
		p.DB.Exec(t, "UPDATE rsv_reservacionhabitacion SET idReservacionHabitacionPrivado = 1")
		p.Expect("200", entrante, snapshot(7).Rooms(roomOf(1, 5)))
		assert.ElementsMatch(t, []string{"room|1|Activo", "package|1|5|Activo", "package|1|NULL|Cancelado", "extra|1|5"}, detail(t, p))

		p.DB.Exec(t, "UPDATE rsv_reservacionhabitacion SET idReservacionHabitacionPrivado = NULL")
		p.Expect("200", entrante, snapshot(7).Version(4).Rooms(roomOf(1)))
		assert.ElementsMatch(t, []string{
			"room|1|Activo", "room|NULL|Cancelado", "package|NULL|5|Cancelado", "package|NULL|NULL|Cancelado", "extra|NULL|5",
		}, detail(t, p))
	})
}

func TestOnlyTheRowsThatChangedAreWritten(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Expect("200", entrante, snapshot(7).Rooms(roomOf(1, 5), roomOf(2, 5), roomOf(3, 5)))
		p.DB.Exec(t, "CREATE TABLE written (name varchar(50))")
		for _, table := range []string{"Habitacion", "HabitacionPaquete", "HabitacionExtra"} {
			p.DB.Exec(t, fmt.Sprintf("CREATE TRIGGER on%s AFTER UPDATE ON rsv_reservacion%s FOR EACH ROW BEGIN"+
				" INSERT INTO written VALUES (CONCAT('%[1]s ', NEW.idReservacion%[1]sPrivado)); END", table, strings.ToLower(table)))
		}
		p.Expect("200", entrante, snapshot(7).Version(4).Rooms(
			roomOf(1, 5).With(body{"extras.0.reservacionHabitacionExtraNoDias": 1}), roomOf(2, 5).With(body{"reservacionHabitacionNotas": ""}), roomOf(3, 5)))
		assert.ElementsMatch(t, []string{"Habitacion 2", "HabitacionExtra 5"}, p.DB.Rows(t, "SELECT name FROM written"))
	})
}

// The model is what docs/reservations.md says of detail, over a map of rows to their states.
func TestAnySequenceOfSnapshotsEndsAsTheModelDoes(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		random, model := rand.New(rand.NewPCG(1, 2)), map[string]string{}
		some := func() []int { return random.Perm(3)[:random.IntN(4)] }
		cancel := func(row string) {
			if model[row] != "" {
				model[row] = "|Cancelado"
			}
		}
		for version := 1; version <= 60; version++ {
			var rooms []body
			sentRooms := some()
			for r := range 3 {
				listed, sentDetail := slices.Contains(sentRooms, r), some()
				withPackages, withExtras := listed && random.IntN(3) > 0, listed && random.IntN(3) > 0
				cancel(fmt.Sprint("room|", r+1))
				var pointers []int
				for d := range 3 {
					pack, extra, sent := fmt.Sprint("package|", r+1, "|", d+1), fmt.Sprint("extra|", r+1, "|", d+1), slices.Contains(sentDetail, d)
					if sent {
						pointers = append(pointers, d+1)
					}
					if withPackages && sent {
						model[pack] = "|Activo"
					} else if withPackages || !listed {
						cancel(pack)
					}
					if withExtras && sent {
						model[extra] = ""
					} else if withExtras {
						delete(model, extra)
					}
				}
				if listed {
					model[fmt.Sprint("room|", r+1)] = "|Activo"
					unsent := body{}
					if !withPackages {
						unsent["paquetes"] = absent
					}
					if !withExtras {
						unsent["extras"] = nil
					}
					rooms = append(rooms, roomOf(r+1, pointers...).With(unsent))
				}
			}
			require.Equal(t, "200", p.Post(entrante, snapshot(7).Version(version).Rooms(rooms...)).Outcome())
			var want []string
			for row, state := range model {
				want = append(want, row+state)
			}
			require.ElementsMatch(t, want, detail(t, p), "version %d", version)
		}
	})
}

// Its packages and extras make more pairs than one locking read takes.
func TestARoomWithMuchDetailIsMatchedWhole(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		pointers := make([]int, 50)
		for i := range pointers {
			pointers[i] = 1 + i
		}
		sent := snapshot(7).Rooms(roomOf(1, pointers...), roomOf(2, 1))
		p.Expect("200", entrante, sent)
		before := detail(t, p)
		p.Expect("200", entrante, sent.Version(4))
		assert.Equal(t, before, detail(t, p))
	})
}

func TestDetailFindsItsRoomWhenIDsAreNotConsecutive(t *testing.T) {
	t.Parallel()
	db := replicatest.Seed(t, dbtest.MySQL(t))
	p, pool := startBare(t, db)
	require.NoError(t, pool.Read(t.Context()).Exec("SET SESSION auto_increment_increment = 3").Error)
	p.Expect("200", entrante, snapshot(7).Rooms(roomOf(9, 1), roomOf(8, 2)))
	p.Expect("200", entrante, snapshot(7).Version(4).Rooms(roomOf(7, 3), roomOf(9, 1), roomOf(6, 4), roomOf(8, 2)))
	assert.Equal(t, []string{"extra|6|4", "extra|7|3", "extra|8|2", "extra|9|1"}, detail(t, p)[:4])
}
