package reservaciones

import (
	"github.com/espejo-replica/espejo/internal/judge"
	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/internal/wire"
	"github.com/espejo-replica/espejo/reservaciones/internal/inbound"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
)

func newJudge(source settings.Source) (judge.Func, error) {
	bookings := &outbox.Judge{Reverse: source.IsTrue(wire.ReverseSwitch)}
	return func(c judge.Case) ([]judge.Finding, error) {
		switch c.Route {
		case wire.Entrante:
			return inbound.JudgeSnapshot(c)
		case wire.Estado:
			return inbound.JudgeStates(c)
		case wire.Pendientes:
			return bookings.Poll(c)
		default:
			return bookings.Verdict(c)
		}
	}, nil
}
