package booking

import (
	"testing"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/money"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/reservaciones/internal/fields"
)

// Any body is either ENTRADA_INVALIDA, or fits the portal's columns and means the same when written again.
func FuzzBodies(f *testing.F) {
	for _, body := range []string{
		`{"membresiaNo": "1001", "tipo": "Socio", "llegada": "2027-03-12", "salida": "2027-03-15", "notas": " ñ ", "pagoEnLinea": true,
		  "habitaciones": [{"idTipoHabitacion": 1, "cantidad": "2", "adultos": 2.0, "menores": 0, "idPaquete": 12,
		  "extras": [{"idExtra": 1e0, "cantidad": 1, "tipoPersona": "Menor"}]}], "importeEsperado": 9270.5}`,
		`{"referencia": "ch_1", "importe": "9270.00", "estado": "CONFIRMADO"}`,
		`{"habitaciones": [null, [], {"extras": [{}]}], "importe": -0, "salida": 1e999}`,
	} {
		f.Add([]byte(body))
	}
	limits := portal.NewSchema(nil, portal.Needs{Tables: []string{portal.Members, portal.Reservations, portal.Rooms, portal.RoomExtras}}).Limits()
	f.Fuzz(func(t *testing.T, body []byte) {
		if p, err := parsePayment(body); err != nil {
			require.ErrorIs(t, err, envelope.ErrInvalid)
		} else {
			require.True(t, p.Reference != "" && utf8.RuneCountInString(p.Reference) <= maxReference && p.Amount >= 0 && p.Amount < money.Limit)
		}
		o, err := parseOrder(body, limits, 2*time.Hour, fields.Object.Required)
		if err != nil {
			require.ErrorIs(t, err, envelope.ErrInvalid)
			return
		}
		require.True(t, o.Member != "" && len(o.Lines) > 0 && o.stay.nights() > 0 && utf8.RuneCountInString(o.Notes) <= 1000)
		for _, l := range o.Lines {
			require.True(t, l.RoomType > 0 && l.Quantity > 0 && l.Adults > 0 && l.Children >= 0)
			for _, extra := range l.Extras {
				require.True(t, extra.Extra > 0 && extra.Quantity > 0 && extra.Person != "")
			}
		}
		o.Expected = nil // its JSON is in cents
		written, err := json.Marshal(o)
		require.NoError(t, err)
		again, err := parseOrder(written, limits, 2*time.Hour, fields.Object.Required)
		require.NoError(t, err)
		require.Equal(t, o, again)
	})
}
