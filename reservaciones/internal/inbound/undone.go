package inbound

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// undone is the E13 of a snapshot from a restored front desk, which took back a later change.
func undone(before, after *store.Reservation) incident.Report {
	pointer := strconv.Itoa(int(after.Pointer))
	name := "La reservación " + pointer
	if before.Number.Valid {
		name = fmt.Sprintf("El folio %d", before.Number.Int64)
	}
	var lost []string
	note := func(what, was, is string) {
		if was != is {
			lost = append(lost, fmt.Sprintf("%s era %s y vuelve a ser %s", what, was, is))
		}
	}
	note("el estado", before.State, after.State)
	note("la llegada", before.Arrival, after.Arrival)
	note("la salida", before.Departure, after.Departure)
	note("el importe", before.Amount.String(), after.Amount.String())
	note("el número de habitaciones", strconv.Itoa(before.RoomCount), strconv.Itoa(after.RoomCount))
	if len(lost) == 0 {
		lost = []string{"cambiaron sus notas o el detalle de sus habitaciones, como muestra su historial en la consola"}
	}
	return incident.Report{
		Code: incident.VersionsWentBack, Subject: pointer, Cause: incident.Undone,
		Message: fmt.Sprintf("%s, de la membresía %s, perdió un cambio al restaurar el sistema privado: %s.", name, after.MemberNumber, strings.Join(lost, "; ")),
		Context: map[string]string{"idReservacionPrivado": pointer, "idReservacion": strconv.Itoa(after.ID), "membresiaNo": after.MemberNumber},
	}
}
