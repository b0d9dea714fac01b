package load

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"
)

const verdictPath = "/reservaciones/replicacion/veredicto"

// settle is for a long poll to find nothing and start waiting.
const settle = 10 * time.Millisecond

type mark struct{ IDReplicacion, IDReservacion int }

// poll must be handed that many marks.
func poll(c *client, query string, want int) ([]mark, time.Duration, error) {
	reply, err := c.send("/reservaciones/replicacion/pendientes", query, nil)
	if err != nil {
		return nil, 0, err
	}
	var got struct{ Data struct{ Items []mark } }
	if reply.status != http.StatusOK || json.Unmarshal(reply.body, &got) != nil || len(got.Data.Items) != want {
		err = reply.wrong(fmt.Sprintf("200 with %d items", want))
	}
	return got.Data.Items, reply.took, err
}

// IdlePoll asks an outbox that has no open mark.
func IdlePoll(Target) (Workload, error) {
	return Workload{Workers: 1, do: func(w *worker, _ int) (time.Duration, error) {
		_, took, err := poll(&w.client, "?wait=0", 0)
		return took, err
	}}, nil
}

// WakeUp times a sale's way to a waiting poller, on MariaDB. A commit cannot be seen from outside,
// so the time runs from the database's stamp on the mark, which is earlier: an upper bound.
func WakeUp(t Target) (Workload, error) {
	s, err := openShop(t)
	return Workload{Workers: 1, do: func(w *worker, n int) (time.Duration, error) {
		var (
			poller    errgroup.Group
			marks     []mark
			delivered time.Time
		)
		poller.Go(func() (err error) {
			marks, _, err = poll(&w.client, "?wait=5", 1)
			delivered = time.Now()
			return err
		})
		time.Sleep(settle)
		member := &client{Target: t}
		defer member.close()
		sold, _, err := s.sell(member, n)
		if err := errors.Join(err, poller.Wait()); err != nil {
			return 0, err
		}
		if marks[0].IDReservacion != sold {
			return 0, fmt.Errorf("sold reservation %d, and the poller got %d", sold, marks[0].IDReservacion)
		}
		var stamp int64
		err = t.DB.QueryRow(`SELECT CAST(UNIX_TIMESTAMP(replicacionFechaAlta) * 1000000 AS INTEGER)
			FROM rsv_replicacion WHERE idReplicacion = ?`, marks[0].IDReplicacion).Scan(&stamp)
		return delivered.Sub(time.UnixMicro(stamp)), errors.Join(err, accept(&w.client, marks[0]))
	}}, err
}

func accept(c *client, m mark) error {
	body := fmt.Appendf(nil, `{"idReplicacion":%d,"idReservacion":%d,"estado":"OK"}`, m.IDReplicacion, m.IDReservacion)
	reply, err := c.send(verdictPath, "", body)
	if err == nil {
		_, err = reply.expect(http.StatusOK, "")
	}
	return err
}

// CloseMarks does the desk's part after Sale, so that the next workload finds no backlog.
func CloseMarks(t Target) error {
	_, err := t.DB.Exec("UPDATE rsv_replicacion SET replicacionEstado = 'Replicado' WHERE replicacionEstado = 'Pendiente'")
	return err
}
