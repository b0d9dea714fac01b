package reservaciones_test

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/gateway/client/reservaciones"
)

func TestCentsScansWhatDriversGive(t *testing.T) {
	for _, each := range []struct {
		column any
		want   reservaciones.Cents
	}{
		{[]byte("6000.00"), 600000}, {"006000.50", 600050}, {int64(6000), 600000}, {6000.0, 600000}, {float32(19.99), 1999},
		{1.005, 101}, {"-1.0050", -101}, {"-0.001", 0}, {1.2345671e+06, 123456710}, {"9999999999999.99", 1e15 - 1},
	} {
		var got reservaciones.Cents
		require.NoError(t, got.Scan(each.column))
		assert.Equal(t, each.want, got, each.column)
	}
	for _, column := range []any{nil, "", "1,250.00", "1e13", math.NaN(), math.Inf(1), true} {
		require.Error(t, new(reservaciones.Cents).Scan(column), column)
	}
}

func TestCentsIsWrittenInWholeUnits(t *testing.T) {
	value, err := reservaciones.Cents(600005).Value()
	require.NoError(t, err)
	assert.Equal(t, "6000.05", value)
	text, err := json.Marshal(reservaciones.Cents(600005))
	require.NoError(t, err)
	assert.Equal(t, "6000.05", string(text))
}

func TestANilListIsSentAsAnEmptyOne(t *testing.T) {
	text, err := json.Marshal(reservaciones.Snapshot{Rooms: []reservaciones.Room{{}}})
	require.NoError(t, err)
	require.Contains(t, string(text), `"paquetes":[],"extras":[]`)
}
