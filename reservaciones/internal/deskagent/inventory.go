package deskagent

import (
	"strconv"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/wire"
	"github.com/espejo-replica/espejo/reservaciones/internal/payload"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// mostStays keeps an inventory within a few MiB.
const mostStays = 20000

// inventory lists the reservations whose private id is above despues, or with sinPuntero the confirmed ones that have none.
func inventory(tx *database.Tx, query string) (found wire.Inventory, err error) {
	asked, err := payload.Query(query)
	if err != nil {
		return found, err
	}
	after, isNumber := payload.Integer(asked.Get("despues"))
	condition := "idReservacionPrivado > " + strconv.Itoa(after) + " ORDER BY idReservacionPrivado"
	if asked.Has("sinPuntero") {
		condition = "idReservacionPrivado IS NULL AND reservacionEstado = '" + store.Reserved + "' ORDER BY reservacionFechaSalida DESC"
	} else if !isNumber {
		return found, payload.Refuse("despues", "Debe ser un entero.")
	}
	if found.Highest, err = portal.HighestPointers(tx); err != nil {
		return found, err
	}
	rows, err := store.Headers(tx, condition+" LIMIT "+strconv.Itoa(mostStays))
	for _, r := range rows {
		found.Stays = append(found.Stays, wire.Stay{
			ID: r.ID, Pointer: int(r.Pointer), Folio: int(r.Number.Int64), Member: r.MemberNumber, State: r.State, Arrival: r.Arrival, Departure: r.Departure,
		})
	}
	return found, err
}
