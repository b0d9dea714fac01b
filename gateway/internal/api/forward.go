package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/peer"
)

// replyTime leaves the engine room to wait 5 s for each of its locks.
const replyTime = 30 * time.Second

// forward returns the engine's envelope, or the error that claims no more than is known.
func (a *call) forward() (peer.Response, error) {
	r := a.c.Request
	ctx, cancel := context.WithTimeout(r.Context(), replyTime)
	defer cancel()
	reply, err := a.engine.Do(ctx, peer.Request{
		// Still escaped, so that a %2F in an id cannot lead the engine to another route.
		Method: r.Method, Path: r.URL.EscapedPath(), Query: r.URL.RawQuery, Body: a.body.Bytes,
		Integration: a.key.IntegrationID, IdempotencyKey: a.intent,
		Caller: peer.Caller{Name: a.key.Integration, Public: a.key.Public},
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
	if a.route.writes && !untouched {
		return peer.Response{}, envelope.ErrUnknownFate
	}
	return peer.Response{}, envelope.ErrTechnical
}

func isEnvelope(body []byte) bool {
	var reply struct {
		Error struct {
			Code string `json:"codigo"`
		} `json:"error"`
	}
	return json.Unmarshal(body, &reply) == nil && reply.Error.Code != ""
}
