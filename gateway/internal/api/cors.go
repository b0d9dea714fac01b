package api

import (
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/httpx"
)

// preflight carries no key, so it admits any origin that some public key lists.
// The request that follows is held to its own key's origins.
func (d *Door) preflight(c *gin.Context) {
	listed, err := d.ring.Lists(c.Request.Context(), c.GetHeader("Origin"))
	switch d.share(c, listed); {
	case listed:
		c.Header("Access-Control-Allow-Methods", "GET, POST")
		c.Header("Access-Control-Allow-Headers", "Authorization, Content-Type, Idempotency-Key")
		c.Header("Access-Control-Max-Age", "600")
		c.AbortWithStatus(http.StatusNoContent)
	case err != nil:
		envelope.Fail(c, err)
	default:
		envelope.Fail(c, envelope.ErrOrigin.Sayf("Ninguna clave pública admite solicitudes desde ese origen."))
	}
}

// share lets the calling page read the reply, if it may and some public key lists its origin.
func (d *Door) share(c *gin.Context, may bool) {
	c.Header("Vary", "Origin")
	if origin := c.GetHeader("Origin"); may && d.ring.Seen(origin) {
		c.Header("Access-Control-Allow-Origin", origin)
		c.Header("Access-Control-Expose-Headers", "Retry-After, "+httpx.RequestIDHeader)
	}
}
