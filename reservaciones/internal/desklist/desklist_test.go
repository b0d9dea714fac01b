package desklist_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/textfile"
	"github.com/espejo-replica/espejo/reservaciones/internal/desklist"
)

const header = "id,member,arrival,departure\n"

func TestAListAsPeopleSaveItGivesTheSameRows(t *testing.T) {
	want := []desklist.Row{{Pointer: 500123, Member: "007", Arrival: "2027-03-12", Departure: "2027-04-01"}, {Pointer: 2, Member: "Ñ-1", Arrival: "2027-01-02", Departure: "2027-01-13"}}
	for _, text := range []string{
		header + "500123,007,2027-03-12,2027-04-01\n2,Ñ-1,2027-01-02,2027-01-13\n500123,007,2027-03-12,2027-04-01",
		"Reservaciones\r\n\r\nSalida;Llegada;Socio;ID\r\n01/04/2027;12/03/2027;'007;500123,00\r\n;;;\r\n13/1/2027;2/1/2027;N\u0303-1;2\r\n",
		header + "\"500,123\",007,3/12/2027 3:00 PM,4/1/2027 12:00:00 p. m.\n2,Ñ-1,1/2/2027,1/13/2027",
		header + "500123,007,12 de marzo de 2027,01-ABR-2027\n2,Ñ-1,\"Jan 2, 2027\",20270113",
		"idReservacionPrivado\tmembresiaNo\treservacionFechaLlegada\treservacionFechaSalida\n500123\t007\t2027-03-12 15:00:00\t2027/4/1\n2\tÑ-1\t2027-01-02T15:00\t2027.01.13",
	} {
		rows, err := desklist.Read(strings.NewReader(text), "")
		require.NoError(t, err, text)
		assert.Equal(t, want, rows, text)
	}
}

func TestDatesThatCouldBeEitherNeedAnOrder(t *testing.T) {
	for order, arrival := range map[textfile.DateOrder]string{textfile.DayFirst: "2027-02-01", textfile.MonthFirst: "2027-01-02"} {
		rows, err := desklist.Read(strings.NewReader(header+"1,1001,01/02/2027,03/03/2027"), order)
		require.NoError(t, err)
		assert.Equal(t, []desklist.Row{{Pointer: 1, Member: "1001", Arrival: arrival, Departure: "2027-03-03"}}, rows)
	}
}

func TestABadListIsNamedByItsLineAndCause(t *testing.T) {
	for rows, cause := range map[string]string{
		"":                          "no reservations",
		"0,1,2027-03-12,2027-03-15": `line 2: the id "0"`,
		"1,,2027-03-12,2027-03-15":  "line 2: the member is empty",
		"1,1,2027-02-30,2027-03-15": `line 2: the arrival "2027-02-30" must be a real date`,
		"1,1,46458,46461":           `line 2: the arrival "46458" must be a real date`,
		"1,1,13/03/27,15/03/27":     "whole year",
		"1,1,2027-03-12T23:00:00-06:00,2027-03-15":             "no time zone",
		"1,1,2027-03-12T03:00:00Z,2027-03-15":                  "no time zone",
		"1,1,2027-03-15,2027-03-12":                            "line 2: the departure, 2027-03-12, is before",
		"1,1,01/02/2027,03/02/2027":                            "line 2: the arrival and departure may have the day or the month first",
		"1,1,13/02/2027,02/14/2027":                            "line 2: a date is not in the file's order, dmy",
		"1,1,2027-03-12,2027-03-15\n1,2,2027-03-12,2027-03-15": "line 3: the id 1 is also on line 2",
	} {
		_, err := desklist.Read(strings.NewReader(header+rows), "")
		assert.ErrorContains(t, err, cause, rows)
	}
}
