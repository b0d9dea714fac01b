package inbound_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/reservaciones/internal/replicatest"
)

func TestEstadoListsTheKnownIDsInOrder(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Expect("200", entrante, snapshot(10).Version(4))
		p.Book("Replicado", 1, 1)
		p.Set(1, "idReservacionPrivado = 9")
		assert.JSONEq(t, `{"items": [
			{"idReservacionPrivado": 9, "idReservacionPortal": 201, "reservacionEstado": "Pendiente", "reservacionMaestro": "Portal",
				"reservacionVersionReplica": 0, "reservacionHashReplica": null, "reservacionFechaReplica": null},
			{"idReservacionPrivado": 10, "idReservacionPortal": 1, "reservacionEstado": "Reservado", "reservacionMaestro": "Privado",
				"reservacionVersionReplica": 4, "reservacionHashReplica": "`+replicatest.Hash(4)+`", "reservacionFechaReplica": "`+replicatest.Began+`"}
		]}`, string(p.Get("estado?ids=10,11,%209%2C10,-1,99999999999999999999").Data))
		assert.JSONEq(t, `{"items": []}`, string(p.Get("estado?ids=11").Data))
	})
}

func TestEstadoKeepsStoredTextAsText(t *testing.T) {
	t.Parallel()
	p := replicatest.Start(t, dbtest.SQLite(t), nil)
	p.Book("Replicado", 1, 1)
	p.Set(1, `idReservacionPrivado = 9, reservacionHashReplica = '"},|\ñ' || x'0aff'`)
	reply := p.Get("estado?ids=9,10")
	assert.Equal(t, "Reservaciones encontradas: 1 de 2.", reply.Message)
	assert.Contains(t, string(reply.Data), `"reservacionHashReplica":"\"},|\\ñ\n`+"\ufffd"+`",`)
}

func TestEstadoTakesUpTo200DistinctIntegers(t *testing.T) {
	t.Parallel()
	p := replicatest.Start(t, dbtest.SQLite(t), nil)
	var most strings.Builder
	for id := range 200 {
		fmt.Fprint(&most, 1+id, ",")
	}
	assert.Equal(t, "200", p.Get("estado?ids="+most.String()+"200").Outcome())
	for _, query := range []string{"", "ids=", "ids=1,", "ids=1.5", "ids=1,x", "ids=1)OR(1", "IDS=1", "ids=" + most.String() + "201"} {
		reply := p.Get("estado?" + query)
		assert.Equal(t, "422 contrato", reply.Outcome(), query)
		assert.Contains(t, reply.Errors, "ids", query)
	}
	assert.Equal(t, "422 contrato", p.Get("estado?ids=1&ids=%zz").Outcome())
}

func FuzzEstado(f *testing.F) {
	for _, seed := range []string{"ids=1,2", "ids=1&ids=-2", "ids=%ff", "ids=1;2", "ids=99999999999999999999x"} {
		f.Add(seed)
	}
	p := replicatest.Start(f, dbtest.SQLite(f), nil)
	f.Fuzz(func(t *testing.T, query string) {
		require.Contains(t, []int{http.StatusOK, http.StatusUnprocessableEntity}, p.Call(t.Context(), "estado?"+query, nil).Code)
	})
}
