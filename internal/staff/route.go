// Package staff is what the console asks of the other services, and what they answer. A service
// puts its own data into Spanish, so a console of another version shows it all the same.
package staff

import (
	"context"
	"errors"
	"hash/fnv"
	"net/http"
	"net/url"
	"strconv"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/peer"
)

// Route is a signed route under /interno/, which the gateway never forwards. A GET changes nothing.
type Route[Question, Answer any] struct{ Service, Method, Path string }

const questionParameter = "pregunta"

// Refusal is a service's "no", in words for the staff. Nothing was done.
type Refusal string //nolint:errname // as in httpx

func (r Refusal) Error() string { return string(r) }

// ErrChanged refuses an action on something that is no longer as the person saw it.
const ErrChanged Refusal = "Esto cambió, o alguien más ya lo atendió, así que no se hizo nada. Revise cómo está ahora."

var errRefused = httpx.Refusal{Status: http.StatusConflict, Motivo: "rehusada"}

// Call gives the answer, a Refusal, or the peer's error.
func (r Route[Question, Answer]) Call(ctx context.Context, peers peer.Directory, question Question) (answer Answer, err error) {
	request := peer.Request{Method: r.Method, Path: r.Path}
	if request.Body, err = json.Marshal(question, jsontext.AllowInvalidUTF8(true)); err != nil {
		return answer, err
	}
	if r.Method == http.MethodGet {
		request.Query, request.Body = url.Values{questionParameter: {string(request.Body)}}.Encode(), nil
	}
	answer, err = peer.Ask[Answer](ctx, peers[r.Service], request)
	if refused, ok := errors.AsType[*peer.RefusedError](err); ok && refused.Motivo == errRefused.Motivo {
		return answer, Refusal(refused.Message)
	}
	return answer, err
}

// Mount has a function answer the route.
func (r Route[Question, Answer]) Mount(routes gin.IRouter, serve func(context.Context, Question) (Answer, error)) {
	routes.Handle(r.Method, r.Path, httpx.Handle(func(c *gin.Context) (httpx.Reply[Answer], error) {
		var question Question
		text := peer.From(c.Request.Context()).Body
		if r.Method == http.MethodGet {
			text = []byte(c.Query(questionParameter))
		}
		if json.Unmarshal(text, &question) != nil {
			return httpx.Reply[Answer]{}, httpx.ErrContract
		}
		answer, err := serve(c.Request.Context(), question)
		if refusal, refused := errors.AsType[Refusal](err); refused {
			err = errRefused.Sayf("%s", string(refusal))
		}
		return httpx.OK("", "", answer), err
	}))
}

// Paging asks for one page of a list. The first is 1.
type Paging struct {
	Number int `json:"pagina"`
	Size   int `json:"tamano"`
}

const largestPage = 200

// Position says which part of a list a page is.
type Position struct {
	Number int `json:"pagina"`
	Pages  int `json:"paginas"`
	Total  int `json:"total"`
}

// Page is part of a list.
type Page[Row any] struct {
	Position
	Rows []Row `json:"filas"`
}

// PageOf cuts a page from a list. Past the end it gives the last, since a list shrinks as it is worked through.
func PageOf[Row any](all []Row, wanted Paging) Page[Row] {
	size := min(max(wanted.Size, 1), largestPage)
	pages := max((len(all)+size-1)/size, 1)
	number := min(max(wanted.Number, 1), pages)
	return Page[Row]{Position{number, pages, len(all)}, all[(number-1)*size : min(number*size, len(all))]}
}

// Stamp sums up what a person is shown, so that an action can tell whether it still holds.
func Stamp[Shown any](shown Shown) string {
	digest := fnv.New64a()
	_ = json.MarshalWrite(digest, shown, jsontext.AllowInvalidUTF8(true)) // messages are plain data
	return strconv.FormatUint(digest.Sum64(), 36)
}

// Tone says how good a piece of news is. It is empty for a neutral one.
type Tone string

// The tones, as the console's style names them.
const (
	Good    Tone = "bien"
	Caution Tone = "ojo"
	Bad     Tone = "mal"
)

// Label is a few words in a tone.
type Label struct {
	Text string `json:"texto"`
	Tone Tone   `json:"tono,omitzero"`
}

// Fact is a named value.
type Fact struct {
	Name  string `json:"nombre"`
	Value string `json:"valor"`
}
