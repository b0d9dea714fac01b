package doctor

import (
	"context"
	"errors"
	"strings"

	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/monitor"
)

func (e *exam) checkMail(ctx context.Context) {
	const check = "mail"
	switch route, err := monitor.CheckMail(ctx, e.source); {
	case err == nil:
		e.pass(check, route)
	case errors.Is(err, monitor.ErrNoMail):
		e.warn(check, err.Error())
	case errors.As(err, new(*settings.Problems)):
		e.warn(check, "not checked, until its settings are mended")
	default:
		for refusal := range strings.SplitSeq(err.Error(), "\n") {
			e.fail(check, refusal)
		}
	}
}
