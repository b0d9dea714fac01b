package portal

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLimitsOfEachColumnType(t *testing.T) {
	for sqlType, width := range map[string]int{"varchar(20)": 20, "char(1)": 1, "tinytext": 63, "text": 16383, "longtext": math.MaxInt32} {
		assert.Equal(t, width, parseColumn(sqlType, true).Width, sqlType)
	}
	for sqlType, most := range map[string]int64{
		"int": math.MaxInt32, "int(11)": math.MaxInt32, "tinyint(1)": 127, "smallint(5) unsigned": 65535, "bigint": math.MaxInt64, "year(4)": 2155,
		"double(18,2)": 1e16 - 1, "decimal(6,2)": 9999, "decimal(65,2)": math.MaxInt64, "double": math.MaxInt64,
	} {
		assert.Equal(t, most, parseColumn(sqlType, true).Max, sqlType)
	}
	assert.Equal(t, []string{"Hotel 1", "L'Auberge, (sur)", ""}, parseColumn("enum('Hotel 1','L''Auberge, (sur)','')", true).Enum)
}

func TestAnUnknownColumnHasNoLimits(t *testing.T) {
	limits := Baseline(Reservations)
	assert.Equal(t, 1000, limits.Column(Reservations, "reservacionNotas").Width)
	assert.PanicsWithValue(t, "portal: no limits are known for the column rsv_reservacion.reservacionNota", func() { limits.Column(Reservations, "reservacionNota") })
	assert.Panics(t, func() { limits.Column(Members, "membresiaNo") }, "a table that the service did not ask for")
}
