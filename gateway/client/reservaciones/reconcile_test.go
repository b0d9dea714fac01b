package reservaciones_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/gateway/client/reservaciones"
)

func TestReconcileInBatchesWithRetries(t *testing.T) {
	var calls atomic.Int32
	l := connect(t, quick, func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1) == 2 {
			respond(w, 429, "limite_excedido", "null")
			return
		}
		ids := strings.Split(r.URL.Query().Get("ids"), ",")
		assert.LessOrEqual(t, len(ids), 200)
		var items []string
		for _, id := range ids {
			if id != "401" {
				items = append(items, fmt.Sprintf(`{"idReservacionPrivado":%s,"reservacionVersionReplica":5,"reservacionHashReplica":"ab"}`, id))
			}
		}
		respond(w, 200, "", `{"items":[`+strings.Join(items, ",")+`]}`)
	})
	expected := make([]reservaciones.Expected, 401)
	for i := range expected {
		expected[i] = reservaciones.Expected{PrivateID: int64(i + 1), Version: 5, Hash: "AB"}
	}
	expected[0].Hash, expected[1].Version, expected[200].Version, expected[399].Hash = "", 6, 4, "cd"

	findings, err := reservaciones.Reconcile(context.Background(), l.Client, expected)
	require.NoError(t, err)
	got := map[int64]reservaciones.Mismatch{}
	for _, f := range findings {
		got[f.Expected.PrivateID] = f.Mismatch
	}
	assert.Equal(t, map[int64]reservaciones.Mismatch{2: "behind", 201: "ahead", 400: "different", 401: "missing"}, got)
}

func TestAReplyWithoutItemsIsNotALoss(t *testing.T) {
	l := connect(t, quick, func(w http.ResponseWriter, _ *http.Request) { respond(w, 200, "", "{}") })
	_, err := reservaciones.Reconcile(context.Background(), l.Client, []reservaciones.Expected{{PrivateID: 1}})
	require.ErrorContains(t, err, "no items")
}

func TestCentsOnTheWire(t *testing.T) {
	for text, want := range map[string]reservaciones.Cents{`9270.5`: 927050, `"0.29"`: 29, `1.2345671e+06`: 123456710, `-0.05`: -5} {
		var got reservaciones.Cents
		require.NoError(t, json.Unmarshal([]byte(text), &got))
		assert.Equal(t, want, got)
	}
	for _, text := range []string{`"1,5"`, `1e13`, `null`, `true`} {
		require.Error(t, json.Unmarshal([]byte(text), new(reservaciones.Cents)), text)
	}
}

func FuzzCents(f *testing.F) {
	for _, seed := range []int64{0, 5, -5, 100, 927050, 1e15 - 1, 1e15 - 3} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, n int64) {
		want := reservaciones.Cents(n % 1e15)
		text, err := json.Marshal(want)
		require.NoError(t, err)
		var got reservaciones.Cents
		require.NoError(t, json.Unmarshal(text, &got))
		require.Equal(t, want, got)
	})
}
