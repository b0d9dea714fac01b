package peer

import (
	"context"
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/espejo-replica/espejo/internal/httpx"
)

// Ask makes a call to a route that answers an httpx.Reply, and gives its data. A reply that is no success is a *RefusedError.
func Ask[Answer any](ctx context.Context, service *Peer, request Request) (answer Answer, err error) {
	response, err := service.Do(ctx, request)
	if err != nil {
		return answer, err
	}
	var reply httpx.Reply[jsontext.Value]
	if err := json.Unmarshal(response.Body, &reply); err != nil || response.Status >= http.StatusMultipleChoices {
		return answer, &RefusedError{Service: service.name, Response: response, Message: reply.Message}
	}
	if len(reply.Data) > 0 {
		err = json.Unmarshal(reply.Data, &answer)
	}
	return answer, err
}

// Post is Ask with a question as its body.
func Post[Answer, Question any](ctx context.Context, service *Peer, path string, question Question) (answer Answer, err error) {
	body, err := json.Marshal(question, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return answer, err
	}
	return Ask[Answer](ctx, service, Request{Method: http.MethodPost, Path: path, Body: body})
}

// RefusedError is a service's answer that is no success.
type RefusedError struct {
	Service, Message string
	Response
}

func (e *RefusedError) Error() string {
	return fmt.Sprintf("%s answered %d %s", e.Service, e.Status, e.Motivo)
}
