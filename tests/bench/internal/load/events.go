package load

import (
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
)

// Event times a change's way to a waiting reader of eventos. As in WakeUp, the time runs from
// the stamp on the entry, which comes before its commit.
func Event(t Target) (Workload, error) {
	var got struct {
		Datos struct {
			Eventos []struct{ Tipo string }
			Cursor  string
		}
	}
	create := entrante(t, 200, "", nil, func(turn int) reservation { return reservation{firstID + seeded + turn, 1} })
	return Workload{Workers: 1, do: func(w *worker, n int) (time.Duration, error) {
		var (
			reader    errgroup.Group
			delivered time.Time
		)
		reader.Go(func() error {
			route := "eventos?wait=5"
			if n > 0 {
				route += "&despues=" + got.Datos.Cursor
			}
			reply, err := w.call(route, "", nil, &got)
			if delivered = time.Now(); err == nil && (len(got.Datos.Eventos) != 1 || got.Datos.Eventos[0].Tipo != "recibida") {
				err = reply.wrong("one event, recibida")
			}
			return err
		})
		time.Sleep(settle)
		desk := &worker{client: client{Target: t}}
		defer desk.close()
		_, err := create(desk, n)
		if err := errors.Join(err, reader.Wait()); err != nil {
			return 0, err
		}
		var stamp int64
		if err := t.DB.QueryRow("SELECT fecha FROM espejo_historial ORDER BY id DESC LIMIT 1").Scan(&stamp); err != nil {
			return 0, fmt.Errorf("read the event's stamp: %w", err)
		}
		return delivered.Sub(time.UnixMicro(stamp)), nil
	}}, nil
}
