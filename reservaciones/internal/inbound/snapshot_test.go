package inbound_test

import (
	"bytes"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/reservaciones/internal/replicatest"
)

func requireTheExample(t *testing.T, p *portal, pointer int) {
	t.Helper()
	require.Equal(t, strings.Join([]string{
		"1|Reservado|Socio|2027-03-12|2027-03-15|9270.5|1|Llegan después de las 20:00|Socio de ejemplo|70412|Privado|3",
		"7d1a54127b222502f5b79b5fb0803061152a44f92b37e23c6527baf665d4da9a|" + replicatest.Began,
		"610001|1|Activo|Socio|2027-03-12 15:00:00|2027-03-15 12:00:00|2|1|1|8400.5|NULL",
		"720001|12|2027-03-12 15:00:00|2027-03-15 12:00:00|8400.5|Activo",
		"830001|1|1|870|2027-03-12|2027-03-14|3|Adulto",
	}, "|"), p.DB.Row(t, `SELECT idMembresia, reservacionEstado, reservacionTipo, reservacionFechaLlegada, reservacionFechaSalida,
		reservacionImporte, reservacionNoHabitaciones, reservacionNotas, beneficiarioNombreCompleto, reservacionNoPrivado,
		reservacionMaestro, reservacionVersionReplica, reservacionHashReplica, reservacionFechaReplica,
		idReservacionHabitacionPrivado, idTipoHabitacion, reservacionHabitacionEstado, reservacionHabitacionTipo,
		reservacionHabitacionFechaLlegada, reservacionHabitacionFechaSalida, reservacionHabitacionNoAdultos,
		reservacionHabitacionNoMenores, reservacionHabitacionCantidad, reservacionHabitacionImporte, reservacionHabitacionNotas,
		idReservacionHabitacionPaquetePrivado, idPaquete, fechaLlegada, fechaSalida, importeHabitacionPaquete, reservacionHabitacionPaqueteEstado,
		idReservacionHabitacionExtraPrivado, idExtra, reservacionHabitacionExtraCantidad, reservacionHabitacionExtraImporte,
		reservacionHabitacionExtraFechaInicio, reservacionHabitacionExtraFechaFin, reservacionHabitacionExtraNoDias, reservacionHabitacionExtraTipoPersona
		FROM rsv_reservacion JOIN rsv_reservacionhabitacion USING (idReservacion)
		JOIN rsv_reservacionhabitacionpaquete USING (idReservacionHabitacion) JOIN rsv_reservacionhabitacionextra USING (idReservacionHabitacion)
		WHERE idReservacionPrivado = ?`, pointer))
}

var asADriverGivesIt = body{
	"idReservacionPrivado": "8", version: replicatest.Raw("3.0"), member: replicatest.Raw("1001.0"), header + "reservacionNo": " 70412",
	header + "reservacionImporte": "9270.5000", header + "reservacionEstado": "Reservado ", header + "reservacionFechaLlegada": "2027-03-12 18:30:00",
	header + "reservacionFechaSalida": "2027-03-15T06:00:00.000000Z", header + "beneficiarioNombreCompleto": "\tSocio de ejemplo\n",
	room + "reservacionHabitacionFechaLlegada": "2027-03-12T21:00:00Z", pack + "fechaSalida": "2027-03-15 12:00:00.7",
	"origen": body{"a": []int{1}}, header + "reservacionRecibo": []string{"R-1"}, header + "reservacionMaestro": "Portal",
	header + "idBeneficiario": 9, header + "reservacionEstadoTransferencia": "T", room + "idPaquete": 999, "REPLICAVERSION": 50,
}

func TestEveryFieldReachesItsColumn(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Expect("200", entrante, snapshot(7))
		requireTheExample(t, p, 7)
		p.Expect("200", entrante, snapshot(0).With(asADriverGivesIt))
		requireTheExample(t, p, 8)

		other := body{
			header + "reservacionEstado": "Cancelado", header + "reservacionTipo": "Invitado", header + "reservacionNo": absent,
			header + "reservacionFechaLlegada": "2027-01-01", header + "reservacionFechaSalida": "2027-01-01", header + "reservacionImporte": 0,
			header + "reservacionNoHabitaciones": 0, header + "reservacionNotas": nil, header + "beneficiarioNombreCompleto": "Otro",
			room + "idTipoHabitacion": 2, room + "reservacionHabitacionNotas": "Cuna", room + "reservacionHabitacionTipo": "Invitado",
			pack + "reservacionHabitacionPaqueteEstado": "Cancelado", extra + "reservacionHabitacionExtraTipoPersona": "Menor",
		}
		p.Expect("200", entrante, snapshot(9).Version(1).With(other))
		p.Expect("200", entrante, snapshot(9))
		requireTheExample(t, p, 9)
	})
}

const children = room + "reservacionHabitacionNoMenores"

// filtered is a list as PHP writes it once its first item was filtered out.
func filtered(items ...body) body {
	list := body{}
	for i, item := range items {
		list[strconv.Itoa(1+i)] = item
	}
	return list
}

// withGaps is the example with each of its lists filtered.
func withGaps(pointer int) body {
	only := roomOf(610001, 1)
	packages, extras := only["paquetes"].([]body), only["extras"].([]body)
	return snapshot(pointer).With(body{"habitaciones": filtered(only.With(body{
		"paquetes": filtered(packages[0].With(body{"idReservacionHabitacionPaquetePrivado": 720001})),
		"extras":   filtered(extras[0].With(body{"idReservacionHabitacionExtraPrivado": 830001})),
	}))})
}

func TestAFilteredListIsAList(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		p.Expect("200", entrante, withGaps(7))
		requireTheExample(t, p, 7)
	})
}

func TestNoCountOfChildrenIsZero(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		for i, none := range []any{nil, absent} {
			p.Expect("200", entrante, snapshot(7).Version(1+2*i))
			p.Expect("200", entrante, snapshot(7).Version(2+2*i).With(body{children: none}))
			assert.Equal(t, "0", p.DB.Row(t, "SELECT reservacionHabitacionNoMenores FROM rsv_reservacionhabitacion"))
		}
	})
}

func TestTheLargestValuesAreKeptExactly(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		const top = 1<<31 - 1
		dear := body{"reservacionHabitacionImporte": "9999999999999.99"}
		p.Expect("200", entrante, snapshot(top).Rooms(roomOf(1).With(dear), roomOf(2), roomOf(top)))
		// One statement changes the amount of two rooms, and must carry over that of the third.
		p.Expect("200", entrante, snapshot(top).Version(top).With(body{header + "reservacionFechaSalida": "9999-12-31"}).Rooms(
			roomOf(1).With(dear).With(body{"reservacionHabitacionCantidad": top}), roomOf(2).With(dear), roomOf(top).With(body{"reservacionHabitacionImporte": 1.005})))
		assert.Equal(t, "2147483647|9999-12-31", stored(t, p, top, "reservacionVersionReplica, reservacionFechaSalida"))
		assert.Equal(t, []string{"999999999999999|2147483647", "999999999999999|1", "101|1"},
			p.DB.Rows(t, "SELECT CAST(ROUND(reservacionHabitacionImporte * 100) AS SIGNED INT), reservacionHabitacionCantidad"+
				" FROM rsv_reservacionhabitacion ORDER BY idReservacionHabitacionPrivado"))
	})
}

func TestATolerantFieldIsCutOrEmptied(t *testing.T) {
	replicatest.Each(t, func(t *testing.T, p *portal) {
		const odd = "it's \\ \"?\" %s \x00 @a; --"
		for i, c := range []struct {
			sent        any
			notes, name string
		}{
			{strings.Repeat("ñ🌴", 700), strings.Repeat("ñ🌴", 500), strings.Repeat("ñ🌴", 75)},
			{odd, odd, odd}, {12.5, "12.5", "12.5"}, {"", "", ""},
			{body{"a": 1}, "NULL", "NULL"}, {true, "NULL", "NULL"}, {nil, "NULL", "NULL"}, {absent, "NULL", "NULL"},
		} {
			p.Expect("200", entrante, snapshot(7).Version(1+i).With(body{
				header + "reservacionNotas": c.sent, header + "beneficiarioNombreCompleto": c.sent, room + "reservacionHabitacionNotas": c.sent,
			}))
			assert.Equal(t, c.notes+"|"+c.name+"|"+c.notes, p.DB.Row(t,
				"SELECT reservacionNotas, beneficiarioNombreCompleto, reservacionHabitacionNotas FROM rsv_reservacion, rsv_reservacionhabitacion"))
		}
	})
}

func TestEachStrictFieldIsRefusedByItsPath(t *testing.T) {
	t.Parallel()
	p := replicatest.Start(t, dbtest.SQLite(t), nil)
	refused := func(sent body, paths ...string) {
		t.Helper()
		reply := p.Post(entrante, sent)
		assert.Equal(t, "422 contrato", reply.Outcome(), paths)
		assert.ElementsMatch(t, paths, slices.Collect(maps.Keys(reply.Errors)))
	}
	for _, kind := range []struct {
		bad   []any
		paths []string
	}{
		{[]any{0, 1 << 31}, []string{
			"idReservacionPrivado", version, room + "idReservacionHabitacionPrivado", room + "idTipoHabitacion",
			pack + "idReservacionHabitacionPaquetePrivado", pack + "idPaquete", extra + "idReservacionHabitacionExtraPrivado", extra + "idExtra",
		}},
		{[]any{-1, 1.5}, []string{
			header + "reservacionNoHabitaciones", room + "reservacionHabitacionNoAdultos",
			room + "reservacionHabitacionCantidad", extra + "reservacionHabitacionExtraCantidad", extra + "reservacionHabitacionExtraNoDias",
		}},
		{[]any{-0.01, 1e13}, []string{
			header + "reservacionImporte", room + "reservacionHabitacionImporte", pack + "importeHabitacionPaquete", extra + "reservacionHabitacionExtraImporte",
		}},
		{[]any{"", "activo", 1}, []string{
			header + "reservacionEstado", header + "reservacionTipo", room + "reservacionHabitacionEstado", room + "reservacionHabitacionTipo",
			pack + "reservacionHabitacionPaqueteEstado", extra + "reservacionHabitacionExtraTipoPersona",
		}},
		{[]any{"0000-00-00"}, []string{
			header + "reservacionFechaLlegada", room + "reservacionHabitacionFechaLlegada", pack + "fechaLlegada", extra + "reservacionHabitacionExtraFechaInicio",
		}},
		{[]any{"2027-03-32", "2027-03-11"}, []string{
			header + "reservacionFechaSalida", room + "reservacionHabitacionFechaSalida", pack + "fechaSalida", extra + "reservacionHabitacionExtraFechaFin",
		}},
		{[]any{"", strings.Repeat("1", 21)}, []string{member}},
		{[]any{"x"}, []string{"reservacion", "habitaciones"}},
	} {
		for _, path := range kind.paths {
			for _, value := range append(kind.bad, nil, absent, true) {
				refused(snapshot(7).With(body{path: value}), path)
			}
		}
	}
	refused(snapshot(7).With(body{hash: absent, header + "reservacionNo": "A-1", room + "extras": body{}}), hash, header+"reservacionNo", room+"extras")
	refused(snapshot(7).Rooms(roomOf(1, 5, 5), roomOf(1, 5)), "habitaciones.1.idReservacionHabitacionPrivado",
		room+"paquetes.1.idReservacionHabitacionPaquetePrivado", room+"extras.1.idReservacionHabitacionExtraPrivado")
	for _, value := range []any{-1, 1.5, true, "x"} {
		refused(snapshot(7).With(body{children: value}), children)
	}
	refused(snapshot(7).With(body{"habitaciones": body{}}), "habitaciones")
	refused(snapshot(7).With(body{"habitaciones": body{"4": roomOf(1), "8": roomOf(1)}}), "habitaciones.8.idReservacionHabitacionPrivado")
	refused(snapshot(7).With(body{"habitaciones": filtered(manyRooms(501, nil)...)}), "habitaciones")
	refused(snapshot(7).Rooms(manyRooms(501, nil)...), "habitaciones")
	assert.Len(t, p.Post(entrante, snapshot(7).Rooms(manyRooms(150, body{"idTipoHabitacion": 0})...)).Errors, 100)
}

func manyRooms(count int, changes body) []body {
	rooms := slices.Repeat([]body{roomOf(0, 1).With(changes)}, count)
	for i := range rooms {
		rooms[i] = maps.Clone(rooms[i])
		rooms[i]["idReservacionHabitacionPrivado"] = 1 + i
	}
	return rooms
}

func TestLimitsAreThoseOfTheLiveColumns(t *testing.T) {
	t.Parallel()
	db := replicatest.Seed(t, dbtest.MySQL(t))
	db.Script(t, `ALTER TABLE rsv_reservacion MODIFY reservacionEstado enum('Pendiente','Reservado','No llegó') NOT NULL,
		MODIFY reservacionNotas varchar(6), MODIFY reservacionNoHabitaciones tinyint NOT NULL, MODIFY reservacionImporte decimal(6,2) NOT NULL`)
	p := replicatest.Start(t, db, nil)
	fits := body{header + "reservacionEstado": "No llegó", header + "reservacionNoHabitaciones": 127, header + "reservacionImporte": 9999.99}
	p.Expect("200", entrante, snapshot(7).With(fits))
	assert.Equal(t, "No llegó|Llegan|127|9999.99", stored(t, p, 7, "reservacionEstado, reservacionNotas, reservacionNoHabitaciones, reservacionImporte"))

	beyond := body{header + "reservacionEstado": "Cancelado", header + "reservacionNoHabitaciones": 128, header + "reservacionImporte": 9999.995}
	assert.ElementsMatch(t, slices.Collect(maps.Keys(beyond)), slices.Collect(maps.Keys(p.Expect("422 contrato", entrante, snapshot(8).With(beyond)).Errors)))
}

// FuzzEntrante holds the rule above all others: bad data never gets a 5xx.
func FuzzEntrante(f *testing.F) {
	whole := snapshot(7).JSON()
	for _, seed := range [][]byte{
		whole, whole[:len(whole)/2], snapshot(0).With(asADriverGivesIt).JSON(), snapshot(7).Version(4).Rooms(roomOf(1, 1, 2), roomOf(2)).JSON(),
		bytes.Replace(whole, []byte("Socio de"), []byte("\xff\\ud800"), 1), snapshot(9).With(body{member: "ñ%\x00"}).JSON(),
		withGaps(8).JSON(), snapshot(8).With(body{children: nil, room + "extras": body{"0": nil, "a": 1}}).JSON(),
		{}, []byte("[]"), []byte("null"), []byte(`{"habitaciones":` + strings.Repeat("[", 20000)),
	} {
		f.Add(seed)
	}
	portals := replicatest.Both(f)
	f.Fuzz(func(t *testing.T, sent []byte) {
		for _, p := range portals {
			reply := p.Call(t.Context(), entrante, append([]byte{}, sent...))
			require.Contains(t, []int{http.StatusOK, http.StatusConflict, http.StatusUnprocessableEntity}, reply.Code, reply.Outcome())
			p.Logs.TakeAll()
		}
	})
}
