package booking

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/reservaciones/internal/sales"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// doubtError is a refusal about a stored booking that stores nothing, and of which a person must hear.
type doubtError struct {
	refusal        envelope.Error
	sale           sales.Sale
	cause, message string
}

func (e doubtError) Error() string { return e.refusal.Error() }
func (e doubtError) Unwrap() error { return e.refusal }

func doubt(s sales.Sale, refusal envelope.Error) error {
	return doubtError{refusal, s, refusal.Code, "La API respondió: " + refusal.Message}
}

// toldError is such a refusal about something else, such as a price, which is its incident's subject.
type toldError struct {
	refusal         envelope.Error
	subject, remedy string
}

func (e toldError) Error() string { return e.refusal.Error() }
func (e toldError) Unwrap() error { return e.refusal }

// askForReview raises the E7 of a doubtError or a toldError.
func (e *Engine) askForReview(ctx context.Context, err error) {
	request := peer.From(ctx)
	report := incident.Report{Code: incident.NeedsPerson, Context: origin(request)}
	if told, ok := errors.AsType[toldError](err); ok {
		report.Subject, report.Cause, report.Message = told.subject, told.refusal.Code, "La API respondió: "+told.refusal.Message+" "+told.remedy
		e.Incidents.Tell(ctx, report)
	}
	if doubted, ok := errors.AsType[doubtError](err); ok {
		report.Subject, report.Cause, report.Message = "llave "+request.IdempotencyKey+" de "+request.Integration, doubted.cause, doubted.message
		if doubted.sale.ID != 0 {
			members, _ := memberNumbers(e.Reads.Read(ctx), doubted.sale) // without the member, the report still goes out
			report = aboutSale(doubted.sale, members, report)
		}
		e.Incidents.Tell(ctx, report)
	}
}

func origin(request *peer.Request) map[string]string {
	return map[string]string{"integracion": request.Integration, "ruta": request.Path}
}

func memberOf(s sales.Sale) int { return cmp.Or(s.Booking.MemberID, s.Tracking.MemberID) }

var numbered = database.ModelOf[store.Member]("ID", "Number")

// memberNumbers gives, by id, the numbers of the members to call about some sales.
func memberNumbers(tx *database.Tx, sold ...sales.Sale) (map[int]string, error) {
	if len(sold) == 0 {
		return nil, nil
	}
	ids := make([]int, len(sold))
	for i, s := range sold {
		ids[i] = memberOf(s)
	}
	var members []store.Member
	if err := numbered.Query(tx.DB).Where("idMembresia IN " + database.List(ids)).Find(&members).Error; err != nil {
		return nil, fmt.Errorf("read the members: %w", err)
	}
	numbers := make(map[int]string, len(members))
	for _, member := range members {
		numbers[member.ID] = member.Number
	}
	return numbers, nil
}

// aboutSale makes a report one about a booking. Its subject is the booking's mark, or "apartado" and its id.
func aboutSale(s sales.Sale, members map[int]string, report incident.Report) incident.Report {
	report.Subject = cmp.Or(markOf(s), "apartado "+strconv.Itoa(s.ID))
	which := "Una reservación anterior del portal, cuyo id ya es de otra"
	if s.ID > 0 {
		which, report.Context["idReservacion"] = fmt.Sprintf("Reservación %d del portal", s.ID), strconv.Itoa(s.ID)
	}
	if s.Booking.Folio.Valid {
		report.Context["reservacionNo"] = strconv.FormatInt(s.Booking.Folio.Int64, 10)
		which += ", folio " + report.Context["reservacionNo"]
	}
	if member := members[memberOf(s)]; member != "" {
		report.Context["membresiaNo"] = member
		which += ", membresía " + member
	}
	report.Message = which + ". " + report.Message
	return report
}
