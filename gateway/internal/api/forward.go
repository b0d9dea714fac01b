package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/espejo-replica/espejo/gateway/internal/keys"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/peer"
)

// How long the engine may take to answer.
const (
	replyTime    = 30 * time.Second // it may wait 5 s for each of its locks
	longPollTime = 45 * time.Second // the longest wait is 30 s
)

// errOlderEngine may be retried, so that a till keeps its refund until the upgrade.
var errOlderEngine = envelope.ErrTechnical.Sayf("El servicio reservaciones aún no ofrece esto, y no se hizo nada. El club tiene que actualizarlo.")

// forward returns the engine's envelope, or the error that claims no more than is known.
func (a *call) forward() (peer.Response, error) {
	r, send := a.c.Request, a.ask
	if a.route.polls {
		send = a.poll
	}
	// The path stays escaped, so that a %2F in an id cannot lead the engine to another route.
	reply, err := send(r.Context(), peer.Request{
		Method: r.Method, Path: r.URL.EscapedPath(), Query: r.URL.RawQuery, Body: a.body.Bytes,
		Integration: a.key.IntegrationID, IdempotencyKey: a.intent,
		Caller: peer.Caller{Name: a.key.Integration, Public: a.key.Public, AllMembers: slices.Contains(a.key.Scopes, keys.Members)},
	})
	untouched := errors.Is(err, peer.ErrNotDelivered)
	if err == nil {
		if reply.Status == http.StatusOK || isEnvelope(reply.Body) {
			return reply, nil
		}
		err = fmt.Errorf("the engine answered %d %s", reply.Status, reply.Motivo)
		// This is how an engine that is not prepared turns a request away, before any handler.
		untouched = reply.Status == httpx.ErrUnavailable.Status && reply.Motivo == httpx.ErrUnavailable.Motivo
	}
	httpx.Outage(a.c, err)
	switch {
	case errors.Is(err, peer.ErrNoRoute):
		return peer.Response{}, errOlderEngine
	case a.route.writes && !untouched:
		return peer.Response{}, envelope.ErrUnknownFate
	}
	return peer.Response{}, envelope.ErrTechnical
}

func (a *call) ask(ctx context.Context, request peer.Request) (peer.Response, error) {
	ctx, cancel := context.WithTimeout(ctx, replyTime)
	defer cancel()
	return a.engine.Do(ctx, request)
}

// poll is ask for a long poll. One that a stop cuts is asked again with no wait, since only the engine can make its cursor.
func (a *call) poll(ctx context.Context, request peer.Request) (peer.Response, error) {
	waiting, cancel := context.WithTimeout(ctx, longPollTime)
	defer cancel()
	defer context.AfterFunc(a.stopping, cancel)()
	reply, err := a.engine.Do(waiting, request)
	if cut := a.stopping.Err() != nil && (err != nil || reply.Status >= http.StatusInternalServerError); !cut {
		return reply, err
	}
	query := a.c.Request.URL.Query()
	query.Set("wait", "0")
	request.Query = query.Encode()
	return a.ask(ctx, request)
}

func isEnvelope(body []byte) bool {
	var reply struct {
		Error struct {
			Code string `json:"codigo"`
		} `json:"error"`
	}
	return json.Unmarshal(body, &reply) == nil && reply.Error.Code != ""
}
