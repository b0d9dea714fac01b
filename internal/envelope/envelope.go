// Package envelope is the shape of the member API's replies, and its table of codes.
package envelope

import (
	"bytes"
	"net/http"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"

	"github.com/espejo-replica/espejo/internal/httpx"
)

const version = 1

// Stage is what is known of the request's effect.
type Stage string

// The stages.
const (
	Consulted Stage = "CONSULTADO"
	NotSaved  Stage = "NO_GUARDADO"
	Saved     Stage = "GUARDADO"
	Confirmed Stage = "CONFIRMADO"
	Unknown   Stage = "DESCONOCIDO"
)

// Progress never claims more than is known. Only a booking paid online has a Payment.
type Progress struct {
	Main    Stage  `json:"principal"`
	Payment string `json:"pago,omitzero"`
}

type head struct {
	Version  int      `json:"version"`
	OK       bool     `json:"ok"`
	Progress Progress `json:"progreso"`
	Review   bool     `json:"requiereRevision"`
}

// Succeed answers 200 with datos, which may be an httpx.Rendered.
func Succeed[Data any](c *gin.Context, progress Progress, review bool, data Data) {
	start := head{version, true, progress, review}
	if render, ok := any(data).(httpx.Rendered); ok {
		body, _ := json.Marshal(start) // it holds only Espejo's own words
		body = append(bytes.TrimSuffix(body, []byte("}")), `,"datos":`...)
		httpx.WriteRaw(c, http.StatusOK, "", append(render(body), '}'))
		return
	}
	httpx.WriteJSON(c, http.StatusOK, "", struct {
		head
		Data Data `json:"datos"`
	}{start, data})
}

// SucceedTill answers 200 in the shape that tills expect.
func SucceedTill[Data any](c *gin.Context, data Data) {
	httpx.WriteJSON(c, http.StatusOK, "", struct {
		OK   bool `json:"ok"`
		Data Data `json:"data"`
	}{true, data})
}

// Fail is the one place that turns an error into a member API reply. It shows nothing internal.
func Fail(c *gin.Context, err error) {
	failure := Of(err)
	if failure.fault != nil {
		httpx.Fault(c, failure.fault)
	}
	if failure.fault != nil || failure.Status >= http.StatusInternalServerError {
		failure.Reference = httpx.RequestID(c.Request.Context())
	}
	if failure.Code == ErrInvalid.Code && failure.Fields == nil {
		failure.Fields = []Field{{Code: FieldMalformed, Message: failure.Message}}
	}
	httpx.WriteJSON(c, failure.Status, failure.Code, struct {
		head
		Error Error `json:"error"`
	}{head{version, false, failure.Progress, failure.Review}, failure})
}
