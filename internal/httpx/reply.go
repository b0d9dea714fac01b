package httpx

import (
	"bytes"
	"errors"
	"net/http"
	"strconv"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/espejo-replica/espejo/internal/database"
)

// Reply is the shape of the replication routes' answers.
type Reply[Data any] struct {
	Success bool        `json:"success"`
	Code    int         `json:"code"`
	Motivo  *string     `json:"motivo"`
	Message string      `json:"message"`
	Applied *bool       `json:"aplicado,omitzero"`
	Data    Data        `json:"data"`
	Context any         `json:"contexto,omitzero"`
	Errors  FieldErrors `json:"errors,omitzero"`
}

// OK is a 200 reply. An empty motivo is written as null.
func OK[Data any](motivo, message string, data Data) Reply[Data] {
	reply := Reply[Data]{Success: true, Code: http.StatusOK, Message: message, Data: data}
	if motivo != "" {
		reply.Motivo = &motivo
	}
	return reply
}

// Rendered is the Data of an OK reply that would cost too much to marshal. It appends its own JSON.
type Rendered func(body []byte) []byte

// Write sends the reply.
func (r Reply[Data]) Write(c *gin.Context) {
	var motivo string
	if r.Motivo != nil {
		motivo = *r.Motivo
	}
	if render, ok := any(r.Data).(Rendered); ok {
		empty, _ := json.Marshal(OK(motivo, r.Message, struct{}{}), encoding) // it holds only text, and ends with its data
		WriteRaw(c, r.Code, motivo, append(render(bytes.TrimSuffix(empty, []byte("{}}"))), '}'))
		return
	}
	WriteJSON(c, r.Code, motivo, r)
}

// Handle adapts a handler that returns its reply, a Refusal, or any other error, which is interno.
func Handle[Data any](handler func(*gin.Context) (Reply[Data], error)) gin.HandlerFunc {
	return func(c *gin.Context) {
		reply, err := handler(c)
		if err != nil {
			Fail(c, err)
			return
		}
		reply.Write(c)
	}
}

// Fail is the one place that turns an error into a replication reply. It shows nothing internal.
func Fail(c *gin.Context, err error) {
	refusal, foreseen := errors.AsType[Refusal](err)
	if !foreseen {
		Fault(c, err)
		if refusal = ErrInternal; database.Transient(err) {
			refusal = errNoDatabase
		}
	}
	if refusal.Context == nil && refusal.Errors == nil {
		refusal.Context = struct{}{}
	}
	Reply[struct{}]{
		Code: refusal.Status, Motivo: &refusal.Motivo, Message: refusal.Message,
		Context: refusal.Context, Errors: refusal.Errors,
	}.Write(c)
}

// A column may hold bytes that are not UTF-8, and that is no reason to fail a reply.
var encoding = json.JoinOptions(jsontext.AllowInvalidUTF8(true), json.Deterministic(true))

// WriteJSON answers with body, of any shape. The motivo labels the request's log line and metrics,
// so it must be a word of Espejo's own, never a caller's.
func WriteJSON[Body any](c *gin.Context, status int, motivo string, body Body) {
	text, err := json.Marshal(&body, encoding)
	if err != nil {
		Fail(c, err)
		return
	}
	WriteRaw(c, status, motivo, text)
}

// WriteRaw is WriteJSON for a body that is already JSON. A caller in this process gets that very slice, so do not change it afterwards.
func WriteRaw(c *gin.Context, status int, motivo string, body []byte) {
	exchangeOf(c).motivo = motivo
	header := c.Writer.Header()
	header.Set("Content-Length", strconv.Itoa(len(body)))
	if motivo != "" {
		header.Set(MotivoHeader, motivo)
	}
	c.Data(status, "application/json", body)
	c.Abort()
}
