package load

import (
	"bytes"
	"fmt"
	"time"
)

const (
	stock  = 1_000_000 // rooms of each type, after SeedPrices
	nights = 2
)

// A shop knows what each active room type costs a member next year.
type shop []offer

type offer struct {
	roomType int
	price    float64
}

func openShop(t Target) (s shop, err error) {
	rows, err := t.DB.Query(`SELECT idTipoHabitacion, tipoHabitacionPrecioImporte
		FROM rsv_tipohabitacion JOIN rsv_tipohabitacionprecio USING (idTipoHabitacion)
		WHERE tipoHabitacionEstado = 'Activo' AND tipoHabitacionPrecioTipo = 'Socio' AND tipoHabitacionPrecioAnioAplicacion = ?
		ORDER BY idTipoHabitacion`, year+1)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var o offer
		if err := rows.Scan(&o.roomType, &o.price); err != nil {
			return nil, err
		}
		s = append(s, o)
	}
	return s, rows.Err()
}

// stay scatters its turns over next year.
func stay(turn int) (arrival, departure string) {
	day := time.Date(year+1, time.January, 2+turn*97%359, 0, 0, 0, 0, time.UTC)
	return day.Format(time.DateOnly), day.AddDate(0, 0, nights).Format(time.DateOnly)
}

// sell books one room, and returns the reservation's id.
func (s shop) sell(c *client, turn int) (int, time.Duration, error) {
	o := s[turn%len(s)]
	arrival, departure := stay(turn)
	body := fmt.Appendf(nil, `{"membresiaNo":"%d","llegada":"%s","salida":"%s","habitaciones":[{"idTipoHabitacion":%d,"adultos":2}]}`,
		firstMember+turn%members, arrival, departure, o.roomType)
	var got struct {
		Datos struct {
			IDReservacion int
			Importe       string
			Duplicado     bool
		}
	}
	reply, err := c.call("reservaciones", fmt.Sprintf("venta-%09d", turn), body, &got)
	if want := fmt.Sprintf("%.2f", nights*o.price); err == nil && (got.Datos.Duplicado || got.Datos.Importe != want) {
		err = reply.wrong("a new booking of " + want)
	}
	return got.Datos.IDReservacion, reply.took, err
}

// Sale books through the member API. Like Availability and WakeUp, it follows SeedPrices.
func Sale(t Target) (Workload, error) {
	s, err := openShop(t)
	return Workload{
		Workers: Connections,
		do: func(w *worker, n int) (time.Duration, error) {
			_, took, err := s.sell(&w.client, n*Connections+w.index)
			return took, err
		},
		verify: func(done int) error {
			var waiting int
			err := t.DB.QueryRow(`SELECT COUNT(*) FROM rsv_replicacion JOIN rsv_reservacionhabitacion USING (idReservacion)
				WHERE replicacionEstado = 'Pendiente'`).Scan(&waiting)
			if err == nil && waiting != done {
				err = fmt.Errorf("%d sales left %d rooms waiting for the desk", done, waiting)
			}
			return err
		},
	}, err
}

// Availability asks for every room type's stock. It comes before any workload that books.
func Availability(t Target) (Workload, error) { return availability(t, stay) }

// BusyAvailability asks for the nights of the seeded stays, so it counts the same rooms as Calendar.
func BusyAvailability(t Target) (Workload, error) {
	return availability(t, func(int) (string, string) { return arrival, departure })
}

func availability(t Target, stay func(turn int) (arrival, departure string)) (Workload, error) {
	s, err := openShop(t)
	return Workload{Workers: Connections, do: func(w *worker, n int) (time.Duration, error) {
		from, to := stay(n*Connections + w.index)
		var got struct {
			Datos struct {
				Tipos []struct{ Disponibles int }
			}
		}
		reply, err := w.call("disponibilidad?llegada="+from+"&salida="+to, "", nil, &got)
		if err != nil {
			return 0, err
		}
		if len(got.Datos.Tipos) != len(s) {
			return 0, reply.wrong(fmt.Sprintf("%d room types", len(s)))
		}
		meetsSeeded := from < departure && arrival < to
		for _, roomType := range got.Datos.Tipos {
			if (roomType.Disponibles < stock) != meetsSeeded {
				return 0, reply.wrong("rooms taken on the seeded nights, and on no others")
			}
		}
		return reply.took, nil
	}}, err
}

// Calendar asks for 366 nights of every room type.
func Calendar(t Target) (Workload, error) {
	const span = 366
	s, err := openShop(t)
	from := time.Date(year+1, time.January, 1, 0, 0, 0, 0, time.UTC)
	route := "calendario?desde=" + from.Format(time.DateOnly) + "&hasta=" + from.AddDate(0, 0, span).Format(time.DateOnly)
	return Workload{Workers: 1, do: func(w *worker, _ int) (time.Duration, error) {
		reply, err := w.roundTrip("/api/v1/"+route, "Authorization: Bearer "+t.Key, nil)
		// Decoding so many nights would cost more than serving them.
		nights, free := bytes.Count(reply.body, []byte(`"fecha"`)), bytes.Count(reply.body, fmt.Appendf(nil, `"disponibles":%d`, stock))
		if err == nil && (nights != span*len(s) || free != (span-seededNights)*len(s)) {
			err = reply.wrong(fmt.Sprintf("%d nights of %d room types, with rooms taken on the seeded nights alone", span, len(s)))
		}
		return reply.took, err
	}}, err
}

// TillSale credits points. No two workers share a member, so each balance is known beforehand.
func TillSale(Target) (Workload, error) {
	const customers, points = members / Connections * Connections, 1500
	return Workload{Workers: Connections, do: func(w *worker, n int) (time.Duration, error) {
		turn := n*Connections + w.index
		body := fmt.Appendf(nil, `{"id_externo":"T-%d","fan":"%d","importe":"1,500.50"}`, turn, firstMember+turn%customers)
		var got struct {
			Data struct {
				Duplicado bool
				Saldo     int
			}
		}
		reply, err := w.call("tx", "", body, &got)
		if want := points * (1 + turn/customers); err == nil && (got.Data.Duplicado || got.Data.Saldo != want) {
			err = reply.wrong(fmt.Sprintf("a new sale, and saldo %d", want))
		}
		return reply.took, err
	}}, nil
}
