package inbound_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/judge"
	"github.com/espejo-replica/espejo/reservaciones/internal/inbound"
	"github.com/espejo-replica/espejo/reservaciones/internal/outbox"
	"github.com/espejo-replica/espejo/reservaciones/internal/replicatest"
)

func TestTheShadowsJudgesTakeWhatPHPSends(t *testing.T) {
	t.Parallel()
	p, channel := startChannel(t, replicatest.Seed(t, dbtest.SQLite(t)))
	accepted := func(sent body, data string) judge.Case {
		reply := `{"success": true, "code": 200, "motivo": null, "message": "", "data": ` + data + "}"
		return judge.Case{
			Exchange: judge.Exchange{At: p.Clock.Now(), Status: http.StatusOK, Body: sent.JSON(), Reply: []byte(reply)},
			Tx:       channel.DB.Read(t.Context()), Limits: channel.Limits(),
		}
	}
	sent := snapshot(7).With(body{"habitaciones": filtered(roomOf(1, 1).With(body{"reservacionHabitacionNoMenores": nil}))})
	p.Expect("200", entrante, sent)
	findings, err := inbound.JudgeSnapshot(accepted(sent, `{"idReservacionPortal": 1}`))
	require.NoError(t, err)
	assert.Empty(t, findings)

	p.Book("Error", 1, 1)
	verdict := replicatest.Booking(1).Verdict("ERROR").With(body{"idReservacionRemoto": 0, "mapeo.habitaciones.0.privado": nil})
	findings, err = (&outbox.Judge{Reverse: true}).Verdict(accepted(verdict, `{"idReplicacion": 101, "idReservacion": 201, "replicacionEstado": "Error"}`))
	require.NoError(t, err)
	assert.Empty(t, findings)
}
