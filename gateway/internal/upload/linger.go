package upload

import (
	"io"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"
)

const (
	connection  = "Connection"
	lingerTime  = 2 * time.Second
	lingerBytes = 64 * MiB
)

// Linger is the middleware that gets a refusal to a caller that is still sending. Left alone, net/http
// holds the reply back until a small body has arrived, and resets the connection under a large one.
// So unless Reader.Read took the whole body, the reply goes at once and the rest is discarded for a moment.
func Linger(c *gin.Context) {
	if c.Request.ContentLength == 0 {
		return
	}
	c.Header(connection, "close")
	c.Next()
	if c.Writer.Header().Get(connection) == "" {
		return
	}
	c.Writer.Flush()
	if http.NewResponseController(c.Writer).SetReadDeadline(time.Now().Add(lingerTime)) == nil {
		_, _ = io.CopyN(io.Discard, c.Request.Body, lingerBytes) // however it ends, the connection closes
	}
}
