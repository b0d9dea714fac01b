package standing_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/espejo-replica/espejo/reservaciones/internal/standing"
)

func TestEachStageFollowsFromItsFacts(t *testing.T) {
	for facts, want := range map[standing.Facts]standing.Stage{
		{}:                                      standing.Gone,
		{State: "Pendiente", Unoffered: true}:   standing.Held,
		{State: "Pendiente", Mark: "Pendiente"}: standing.Waiting,
		{State: "Pendiente", Mark: "Pendiente", Attempts: 1}:        standing.WithDesk,
		{State: "Pendiente", Mark: "Procesando", Attempts: 1}:       standing.WithDesk,
		{State: "Pendiente", Mark: "Error", Attempts: 1}:            standing.Stopped,
		{State: "Pendiente", Mark: "Descartado"}:                    standing.Unsent,
		{State: "Pendiente", Master: "Privado", Mark: "Procesando"}: standing.DeskPending,
		{State: "Reservado", Master: "Portal"}:                      standing.Accepted,
		{State: "Reservado", Master: "Privado"}:                     standing.Confirmed,
		{State: "Cancelado", Unoffered: true}:                       standing.Cancelled,
		{State: "Rechazado", Mark: "SinCupo"}:                       standing.Rejected,
	} {
		assert.Equal(t, want, standing.Of(facts), facts)
	}
}

func TestOnlyWhatTheDeskCannotHaveIsEndedWithoutIt(t *testing.T) {
	for _, stage := range []standing.Stage{standing.WithDesk, standing.Accepted, standing.DeskPending, standing.Confirmed} {
		assert.Equal(t, []standing.Stage{stage, stage}, []standing.Stage{stage.After(standing.Cancel), stage.After(standing.Expire)})
	}
	assert.Equal(t, standing.Confirmed, standing.Confirmed.After(standing.Discard))
	assert.Equal(t, standing.Cancelled, standing.Stopped.After(standing.Cancel))
	assert.False(t, standing.Cancelled.Allows(standing.Retry))
}
