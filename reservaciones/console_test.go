package reservaciones_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/app/apptest"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/staff"
	"github.com/espejo-replica/espejo/reservaciones/internal/backoffice"
	"github.com/espejo-replica/espejo/reservaciones/internal/inbound"
	"github.com/espejo-replica/espejo/reservaciones/internal/replicatest"
)

func tryAsConsole[Question, Answer any](c *club, route staff.Route[Question, Answer], question Question) (Answer, error) {
	return route.Call(c.t.Context(), peer.Directory{peer.Reservaciones: c.Peer(peer.Reservaciones)}, question)
}

func asConsole[Question, Answer any](c *club, route staff.Route[Question, Answer], question Question) Answer {
	c.t.Helper()
	answer, err := tryAsConsole(c, route, question)
	require.NoError(c.t, err)
	return answer
}

func (c *club) deskSends(status int, body replicatest.Body) {
	c.t.Helper()
	r := c.call("/reservaciones/replicacion/entrante", "", string(body.JSON()))
	require.Equal(c.t, status, r.Status, r.Body)
}

func (c *club) titlesFound(query staff.Query) string {
	c.t.Helper()
	var titles []string
	query.Size = 25
	for _, line := range asConsole(c, staff.Search, query).Rows {
		titles = append(titles, line.Title())
	}
	return strings.Join(titles, ", ")
}

func (c *club) file(by staff.Numbering, number int) staff.File {
	c.t.Helper()
	files := asConsole(c, staff.Open, staff.Ref{By: by, Number: number})
	require.Len(c.t, files, 1)
	return files[0]
}

func timelineOf(file staff.File) (lines []string) {
	for _, moment := range file.Timeline {
		lines = append(lines, strings.Join(append([]string{moment.Text}, moment.Details...), " | "))
	}
	return lines
}

func (c *club) onlyTask(queue staff.Queue) staff.Task {
	c.t.Helper()
	page := asConsole(c, staff.Tasks, staff.QueuePage{Queue: queue, Paging: staff.Paging{Size: 20}})
	require.Len(c.t, page.Rows, 1)
	return page.Rows[0]
}

func orderFor(task staff.Task, action, reason string) staff.Order {
	return staff.Order{TaskRef: task.TaskRef, Action: action, Stamp: task.Stamp, Reason: reason, By: "Ana (sistemas)"}
}

func TestTheSearchBoxTakesNumbersNamesAndDates(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		c.db.Exec(t, "UPDATE wd_membresia SET membresiaNombre = 'María José Peña Núñez' WHERE membresiaNo = '1004'")
		c.db.Exec(t, "UPDATE wd_membresia SET membresiaNo = 'ab-7' WHERE membresiaNo = '1005'")
		c.deskSends(200, deskSnapshot(510040, 70412, "1004"))
		c.deskSends(200, deskSnapshot(1004, 70413, "ab-7").With(replicatest.Body{"reservacion.reservacionFechaLlegada": "2027-03-14"}))
		c.deskSends(422, deskSnapshot(510042, 70414, "9999"))
		booked := c.booked(order())
		c.db.Exec(t, "UPDATE rsv_replicacion SET idReplicacion = 808")
		own := fmt.Sprint("Id del portal ", booked)

		for typed, want := range map[string]string{
			"70412": "Folio 70412", " Folio #70412 ": "Folio 70412", "reservación 510040": "Folio 70412", "808": own, "marca 808": own, fmt.Sprint(booked): own,
			"1004": "Folio 70413, Folio 70412", "socio 1004": "Folio 70412", "AB-7": "Folio 70413", "7041": "", "99999999999999999": "",
			"70414": "Folio 70414", "510042": "Folio 70414", "9999": "Folio 70414",
			"PEÑA": "Folio 70412", "nunez maria": "Folio 70412", "pen\u0303a": "Folio 70412", "Peña Pérez": "", "%": "", "😀 '": "",
			"2027-03-12": "Folio 70412", "14/03/2027": "Folio 70413, Folio 70412", "12-3-27": "Folio 70412", "12 de Marzo de 2027": "Folio 70412",
			"03/12/2027": "", "2 de enero": own, "30 dic": own, "12 de marzo": "",
		} {
			assert.Equal(t, want, c.titlesFound(staff.Query{Text: typed}), typed)
		}
		assert.True(t, asConsole(c, staff.Search, staff.Query{Text: "70412"}).Exact)
		assert.False(t, asConsole(c, staff.Search, staff.Query{Text: "1004"}).Exact)
		assert.Equal(t, "Llegan, están o salen el 12 de marzo de 2028, o ese día de un año posterior", asConsole(c, staff.Search, staff.Query{Text: "12 de marzo"}).Heading)
		assert.Contains(t, asConsole(c, staff.Search, staff.Query{Text: "1010"}).Note, "no tiene reservaciones")
		_, err := tryAsConsole(c, staff.Search, staff.Query{Text: "30/02/2027"})
		assert.ErrorContains(t, err, "Esa fecha no existe")

		day := today.Format(time.DateOnly)
		assert.Equal(t, own+", Folio 70414, Folio 70413, Folio 70412", c.titlesFound(staff.Query{}))
		assert.Equal(t, "Folio 70413, Folio 70412", c.titlesFound(staff.Query{Event: "recibida", From: day}))
		assert.Empty(t, c.titlesFound(staff.Query{Event: "recibida", From: "2027-12-21", To: "2027-12-22"}), "the day is the club's")
		assert.Equal(t, own, c.titlesFound(staff.Query{Event: "ofrecida", From: "2027-12-14", To: day}))
		assert.Equal(t, own, c.titlesFound(staff.Query{Event: "abierta"}))
		assert.Empty(t, c.titlesFound(staff.Query{Event: "confirmada", From: day}))

		assert.Equal(t, []staff.Identity{
			{Ref: staff.Ref{By: staff.ByPortal, Number: 1}, Folio: 70412, Member: "1004", Name: "María José Peña Núñez"},
			{Ref: staff.Ref{By: staff.ByPrivate, Number: 510042}, Folio: 70414, Member: "9999"},
			{Ref: staff.Ref{By: staff.ByPortal, Number: booked}, Member: "1001", Name: "Socio 1001"}, {}, {},
		}, asConsole(c, staff.Identify, []staff.Ref{
			{By: staff.ByPrivate, Number: 510040}, {By: staff.ByPrivate, Number: 510042}, {By: staff.ByMark, Number: 808},
			{By: staff.ByMark, Number: 9}, {By: staff.ByPortal, Number: 99},
		}))
	})
}

func TestAReservationsStoryReadsInPlainSpanish(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		const header, room = replicatest.Header, replicatest.Room
		sent := deskSnapshot(500, 70412, "1001")
		c.deskSends(200, sent)
		sent = sent.With(replicatest.Body{
			header + "reservacionFechaSalida": "2027-03-16", room + "reservacionHabitacionFechaSalida": "2027-03-16 12:00:00",
			header + "reservacionImporte": 11600, room + "idTipoHabitacion": 2, room + "extras": []any{},
		})
		c.deskSends(200, sent.Version(4))
		c.deskSends(200, sent.Version(5).With(replicatest.Body{header + "reservacionEstado": "Cancelado", room + "reservacionHabitacionEstado": "Cancelado"}))
		c.deskSends(422, sent.Version(6).With(replicatest.Body{room + "idTipoHabitacion": 77}))
		file := c.file(staff.ByFolio, 70412)
		assert.Equal(t, []string{
			"Recepción la envió al portal | Del 12 al 15 de marzo de 2027, Cabaña, por $9,270.50.",
			"Recepción cambió la salida del 15 al 16 de marzo | Cambió el importe de $9,270.50 a $11,600.00. | " +
				"Cambió en la habitación 1 el tipo de Cabaña a Suite. | Quitó el extra Cama extra de la habitación 1.",
			"Recepción la canceló",
			"Recepción la envió, pero no se aplicó: cita una habitación, un paquete o un extra que el portal no tiene",
		}, timelineOf(file))
		assert.Equal(t, "Cancelada, con un cambio de recepción sin aplicar", file.Standing.Text)
		assert.Equal(t, "Recepción la canceló el 20 de diciembre de 2027, 21:00.", file.Reasons[0])
		assert.Equal(t, "1. Suite", file.Rooms[0].Title)

		id := c.booked(onHold)
		assert.Equal(t, "Apartada, en espera del pago", c.file(staff.ByPortal, id).Standing.Text)
		c.ok(c.report(id, "ch_1", total, "CONFIRMADO"))
		c.handOut()
		c.verdict(id, "OK")
		c.ok(c.askAbout(id, "a", doc{"tipo": "CANCELAR"}))
		c.ok(c.askAbout(id, "b", doc{"tipo": "CAMBIAR", "llegada": "2028-01-03", "salida": "2028-01-05", "notas": "Por trabajo"}))
		request := c.onlyTask(staff.Requests)
		_, err := tryAsConsole(c, staff.Attend, orderFor(request, "denegar", " "))
		assert.ErrorContains(t, err, "El motivo debe tener de 1 a 500 caracteres")
		asConsole(c, staff.Attend, orderFor(request, "denegar", "Sin cupo"))
		assert.Equal(t, []string{
			"Se reservó en línea, desde «sitio» | Del 30 de diciembre de 2027 al 2 de enero de 2028, Cabaña, por $3,100.55. | " +
				"Quedó apartada, en espera del pago, hasta el 20 de diciembre de 2027, 21:15.",
			"Pago en línea de $3,100.55: confirmado | Referencia: «ch_1-2» | Quedó pagada. | Pasó a la cola de recepción.",
			"Recepción la recogió para revisarla",
			fmt.Sprint("Recepción la confirmó con el folio ", 70000+id),
			"El socio pidió cancelar",
			"El socio pidió cambiar las fechas: del 3 al 5 de enero de 2028 | Notas: «Por trabajo»",
			"Ana (sistemas) denegó la solicitud del socio | Motivo: «Sin cupo»",
		}, timelineOf(c.file(staff.ByPortal, id)))
	})
}

func TestALinkThatReplacesATwinIsToldOnBothReservations(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		c.deskSends(200, deskSnapshot(500, 70412, "1001"))
		c.db.Exec(t, "UPDATE rsv_reservacion SET idReservacionPrivado = NULL, reservacionMaestro = 'Portal'")
		c.db.Exec(t, "UPDATE rsv_reservacionhabitacion SET idReservacionHabitacionPrivado = NULL")
		c.deskSends(200, deskSnapshot(501, 70413, "1001"))
		code, output := run(t, c.db, "", "reservations", "link", "1", "501", "--replace")
		require.Zero(t, code, output)
		original, twin := timelineOf(c.file(staff.ByPortal, 1)), timelineOf(c.file(staff.ByPortal, 2))
		assert.Contains(t, original[len(original)-1], " la enlazó con la de recepción")
		assert.Contains(t, strings.Join(twin, "\n"), " la canceló porque era una copia | La que vale es la del id del portal 1.")
	})
}

func TestAnActionIsRefusedOnceItsTaskIsNotAsItWasSeen(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		c.deskSends(422, deskSnapshot(500, 70412, "9999"))
		seen := c.onlyTask(staff.Held)
		assert.Equal(t, "No llegó al portal", c.file(staff.ByFolio, 70412).Standing.Text)
		assert.Equal(t, staff.Caution, asConsole(c, staff.Attend, orderFor(seen, "reintentar", "")).Tone)

		c.deskSends(422, deskSnapshot(500, 70412, "9999").Version(4))
		_, err := tryAsConsole(c, staff.Attend, orderFor(seen, "descartar", ""))
		assert.ErrorIs(t, err, staff.ErrChanged)
		seen = c.onlyTask(staff.Held)
		asConsole(c, staff.Attend, orderFor(seen, "descartar", ""))
		_, err = tryAsConsole(c, staff.Attend, orderFor(seen, "descartar", ""))
		assert.ErrorIs(t, err, staff.ErrChanged)
		assert.Equal(t, []string{
			"El socio no la ve. Recepción la envió, pero no se aplicó: el socio no existe en el portal.",
			"Espejo no guarda ese envío: recepción debe enviarla de nuevo.",
		}, c.file(staff.ByPrivate, 500).Reasons)

		id := c.booked(paidOnline)
		c.report(id, "ch_1", "100.00", "CONFIRMADO")
		seen = c.onlyTask(staff.Payments)
		c.report(id, "ch_2", "200.00", "CONFIRMADO")
		_, err = tryAsConsole(c, staff.Attend, orderFor(seen, "pagada", "Acordado"))
		assert.ErrorIs(t, err, staff.ErrChanged)
		assert.Equal(t, "La revisión se cerró. Cuentan $0.00 como pagados.", asConsole(c, staff.Attend, orderFor(c.onlyTask(staff.Payments), "no-pagada", "Devuelto")).Text)

		assert.Zero(t, asConsole(c, staff.Tasks, staff.QueuePage{Queue: staff.Marks}).Total)
		c.db.Exec(t, "UPDATE rsv_replicacion SET replicacionFechaAlta = "+c.db.NowPlus(-11*time.Minute))
		seen = c.onlyTask(staff.Marks)
		_, err = tryAsConsole(c, staff.Attend, orderFor(seen, "reintentar", ""))
		assert.ErrorIs(t, err, staff.ErrChanged, "an open mark has no retry")
		c.handOut()
		c.verdict(id, "OK")
		_, err = tryAsConsole(c, staff.Attend, orderFor(seen, "descartar", ""))
		assert.ErrorIs(t, err, staff.ErrChanged)
	})
}

func TestASearchByNumberExaminesNoMoreRowsInALargerPortal(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	c := start(t, withCatalogue(t, dbtest.MySQL(t)), nil)
	c.deskSends(200, deskSnapshot(5000001, 7000001, "1004"))
	pool, err := database.Open(c.db.Config, database.Pool{Connections: 1})
	require.NoError(t, err)
	defer pool.Close()
	counted := &club{t: t, App: apptest.Start(t, nil, c.clock, apptest.Stub(peer.Reservaciones, func(routes app.Routes) {
		backoffice.New(pool, &inbound.Channel{Clock: c.clock}, nil, nil).Mount(routes)
	})).AwaitReady(t)}
	handlerReads := func() (sum int) {
		var reads int
		require.NoError(t, database.Each(pool.Read(t.Context()), "SHOW SESSION STATUS LIKE 'Handler_read%'", nil, []any{new(string), &reads}, func() { sum += reads }))
		return sum
	}
	size := 1
	examinedAt := func(reservations int) (examined []int) {
		for ; size < reservations; size *= 2 {
			c.db.Exec(t, `INSERT INTO rsv_reservacion (idReservacion, idMembresia, reservacionEstado, reservacionTipo, reservacionFechaLlegada, reservacionFechaSalida,
				reservacionImporte, reservacionNoHabitaciones, idReservacionPrivado, reservacionNoPrivado) SELECT idReservacion + ?, 1, 'Reservado', 'Socio',
				'2027-03-12', '2027-03-15', 1, 1, idReservacionPrivado + ?, reservacionNoPrivado + ? FROM rsv_reservacion`, size, size, size)
		}
		c.db.Rows(t, "ANALYZE TABLE rsv_reservacion")
		for _, typed := range []string{"7000001", "5000002", "2", "1004", "socio 1004"} {
			before := handlerReads()
			require.NotEmpty(t, counted.titlesFound(staff.Query{Text: typed}), typed)
			examined = append(examined, handlerReads()-before)
		}
		return examined
	}
	small, large := examinedAt(1<<14), examinedAt(1<<16)
	t.Logf("rows examined: %v, then %v", small, large)
	for i := range small {
		require.LessOrEqual(t, large[i], small[i]*3/2)
	}

	assert.Equal(t, 2, asConsole(c, staff.Search, staff.Query{Text: "2"}).OldFolio, "it says what it did not look through")
	assert.Equal(t, "Folio 7000002", c.titlesFound(staff.Query{Text: "7000002"}), "an old folio that can be nothing else")
	many := asConsole(c, staff.Search, staff.Query{Member: "1001", Paging: staff.Paging{Number: 2, Size: 25}})
	assert.Equal(t, staff.Position{Number: 2, Pages: 400, Total: 10000}, many.Position)
	assert.Contains(t, many.Note, "Hay más")
}

func TestOfTwoPeopleWhoAnswerOneTaskAtOnceOneActs(t *testing.T) {
	eachClub(t, func(t *testing.T, c *club) {
		for range 5 {
			id := c.booked(order(room(doc{"idTipoHabitacion": 2})))
			c.verdict(id, "ERROR")
			task, refusals := c.onlyTask(staff.Marks), make([]error, 2)
			atOnce(2, func(i int) reply {
				_, refusals[i] = tryAsConsole(c, staff.Attend, orderFor(task, []string{"reintentar", "descartar"}[i], ""))
				return reply{}
			})
			assert.ElementsMatch(t, []error{nil, staff.ErrChanged}, refusals)
			assert.Equal(t, 1, count(t, c.db, fmt.Sprint("espejo_historial WHERE tipo = 'operador' AND idReservacion = ", id)))
		}
	})
}
