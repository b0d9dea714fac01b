// Package reservaciones is the front desk's end of the reservations channel: one function for each
// route, which makes one attempt; a [Poller] that collects the portal's bookings; a [Pusher] that
// empties the caller's outbox; and [Reconcile].
package reservaciones

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/espejo-replica/espejo/gateway/client"
)

const routes = "/reservaciones/replicacion/"

// MaxIDs is how many reservations one call to [States] may ask for.
const MaxIDs = 200

// Receipt is the portal's answer to a Snapshot that it took.
type Receipt struct {
	PortalID  int64 `json:"idReservacionPortal"`
	Unchanged bool  `json:"-"` // it already had this content
}

// Push sends one reservation (POST entrante).
func Push(ctx context.Context, c *client.Client, snapshot Snapshot) (Receipt, error) {
	return push(ctx, c, snapshot, false)
}

func push(ctx context.Context, c *client.Client, snapshot Snapshot, repeat bool) (Receipt, error) {
	body, err := json.Marshal(snapshot)
	if err != nil {
		return Receipt{}, fmt.Errorf("encode snapshot: %w", err)
	}
	var receipt Receipt
	reply, err := c.Call(ctx, client.Request{Method: http.MethodPost, Path: routes + "entrante", Body: body, Isolated: repeat}, &receipt)
	if err != nil {
		return Receipt{}, err
	}
	receipt.Unchanged = reply.Motivo == "sin_cambios"
	return receipt, nil
}

// Pending leases up to limit bookings (GET pendientes). With none at hand, the portal holds the call
// for wait, in whole seconds and at most 30. A booking that cannot be read is alerted and left out.
func Pending(ctx context.Context, c *client.Client, wait time.Duration, limit int) ([]Booking, error) {
	var data struct {
		Items []json.RawMessage `json:"items"`
	}
	path := fmt.Sprintf("%spendientes?wait=%d&limit=%d", routes, int(wait.Seconds()), limit)
	if _, err := c.Call(ctx, client.Request{Method: http.MethodGet, Path: path, Wait: wait}, &data); err != nil {
		return nil, err
	}
	bookings := make([]Booking, 0, len(data.Items))
	for _, item := range data.Items {
		var booking Booking
		if err := json.Unmarshal(item, &booking); err != nil {
			c.Alert(fmt.Errorf("read mark %d: %w", booking.MarkID, err))
			continue
		}
		bookings = append(bookings, booking)
	}
	return bookings, nil
}

// State is what the portal holds of one reservation.
type State struct {
	PrivateID int64  `json:"idReservacionPrivado"`
	PortalID  int64  `json:"idReservacionPortal"`
	State     string `json:"reservacionEstado"`
	Master    string `json:"reservacionMaestro"` // Portal or Privado
	Version   int64  `json:"reservacionVersionReplica"`
	Hash      string `json:"reservacionHashReplica"`
	AppliedAt string `json:"reservacionFechaReplica"` // YYYY-MM-DD HH:MM:SS in the portal's zone, or empty
}

// States asks for 1 to [MaxIDs] reservations by private id (GET estado). Unknown ones are left out.
func States(ctx context.Context, c *client.Client, privateIDs []int64) ([]State, error) {
	ids := make([]string, len(privateIDs))
	for i, id := range privateIDs {
		ids[i] = strconv.FormatInt(id, 10)
	}
	var data struct {
		Items []State `json:"items"`
	}
	if _, err := c.Call(ctx, client.Request{Method: http.MethodGet, Path: routes + "estado?ids=" + strings.Join(ids, ",")}, &data); err != nil {
		return nil, err
	}
	if data.Items == nil {
		return nil, errors.New("the reply to estado has no items, which would look like lost reservations")
	}
	return data.Items, nil
}
