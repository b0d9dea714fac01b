package agent

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/espejo-replica/espejo/gateway/client/reservaciones"
)

// trialBooking has another value in every field, so that two which are swapped show. It uses the club's own ids.
func (e *exam) trialBooking(tx session) (b reservaciones.Booking, err error) {
	var (
		member                string
		roomType, pack, extra int64
	)
	roll := "SELECT MAX(membresiaNo) FROM reservaciones"
	if _, err := columnsOf(tx, "membresias"); err == nil {
		roll = "SELECT MAX(membresiaNo) FROM membresias"
	}
	if err := tx.row("SELECT COALESCE(("+roll+"), ''), COALESCE((SELECT MIN(idTipoHabitacion) FROM rsv_tipohabitacion WHERE CAST(tipoHabitacionEstado AS BINARY) = 'Activo'), 0),"+
		" COALESCE((SELECT MAX(idPaquete) FROM rsv_paquete), 0), COALESCE((SELECT MAX(idExtra) FROM rsv_extras), 0)").Scan(&member, &roomType, &pack, &extra); err != nil {
		return b, err
	}
	if member == "" || roomType == 0 {
		return b, errors.New("the trial booking needs an active room type, and a member in membresias or reservaciones")
	}
	date := func(days int) string { return e.clock.Now().AddDate(1, 0, days).Format(time.DateOnly) }
	room := reservaciones.Room{
		PortalID: 11, RoomTypeID: roomType, State: active, Type: "Socio", Arrival: date(1) + " 15:00:00", Departure: date(12) + " 12:00:00",
		Adults: 2, Children: 3, Quantity: 1, Amount: 220022, Notes: "Nota de la habitación",
	}
	if pack != 0 {
		room.Packages = []reservaciones.Package{{PortalID: 12, PackageID: pack, Arrival: date(2) + " 15:00:00", Departure: date(11) + " 12:00:00", Amount: 330033, State: active}}
	}
	if extra != 0 {
		room.Extras = []reservaciones.Extra{{PortalID: 13, ExtraID: extra, Quantity: 5, Amount: 440044, Start: date(3), End: date(10), Days: 7, PersonType: "Menor"}}
	}
	return reservaciones.Booking{
		PortalID: 1<<31 - 1, Rooms: []reservaciones.Room{room},
		Reservation: reservaciones.Reservation{
			State: "Pendiente", Type: "Invitado", MemberNo: member, Arrival: date(0), Departure: date(13), Amount: 110011, RoomCount: 4,
			Notes: "Prueba de Espejo: añil", Beneficiary: "Invitada de prueba",
		},
		Payment: &reservaciones.Payment{State: "PENDIENTE", Amount: 50055, Due: 59956, Reference: "prueba"},
	}, nil
}

// trial stores a booking, reads it back and undoes it.
func (e *exam) trial(ctx context.Context) error {
	const incompleteRollback = 1196
	var faults []error
	err := transact(ctx, e.db, writing, func(tx session) error {
		b, err := e.trialBooking(tx)
		if err != nil {
			return err
		}
		all, _ := readProcedures(tx) // run has read both
		views, _ := openLink(tx)
		if err := tx.do("SAVEPOINT prueba"); err != nil {
			return err
		}
		v, err := all.store(tx, b)
		if err == nil {
			var differences []difference
			_, differences, err = views.readBack(tx, b, v)
			for _, d := range differences {
				faults = append(faults, fmt.Errorf("the trial booking came back changed in %s", d))
			}
		}
		if err == nil {
			_, err = fullTypes(tx, v.Rooms)
		}
		if err != nil {
			faults = append(faults, fmt.Errorf("the trial booking failed: %w", err))
		}
		// A commit forgets the savepoint, and a table without transactions draws a warning.
		why := ""
		if tx.do("ROLLBACK TO SAVEPOINT prueba") != nil {
			why = "a procedure commits"
		} else {
			var (
				level, message string
				code           int
			)
			err = tx.each("SHOW WARNINGS", nil, []any{&level, &code, &message}, func() {
				if code == incompleteRollback {
					why = "a table is not transactional, as with MyISAM"
				}
			})
			faults = append(faults, err)
		}
		if why != "" {
			faults = append(faults, fmt.Errorf("the trial booking cannot be undone, because %s: delete what is left of reservation %d, folio %d", why, v.PrivateID, v.Number))
		}
		return errDeclined
	})
	if !errors.Is(err, errDeclined) {
		faults = append(faults, err)
	}
	return errors.Join(faults...)
}
