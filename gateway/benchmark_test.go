package gateway_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/peer"
)

// BenchmarkForward times a signed request through the gateway to a channel that does nothing, the caller's work included.
func BenchmarkForward(b *testing.B) {
	idle := channel(peer.Catalogos, func(c *gin.Context) { httpx.OK("", "", struct{}{}).Write(c) })
	unlimited := env{"SINCRONIZACION_RATE_LIMIT": "0"}
	for layout, d := range map[string]door{"together": start(b, []env{unlimited}, idle), "apart": start(b, []env{unlimited, apart(b, idle)})} {
		for name, size := range map[string]int{"2KiB": 2 << 10, "400KiB": 400 << 10, "8MiB": 8 * mib} {
			signed := to(aplicar).holding(strings.Repeat(" ", size)).signed()
			b.Run(layout+"/"+name, func(b *testing.B) {
				b.SetBytes(int64(size))
				b.ReportAllocs()
				for b.Loop() {
					request, err := http.NewRequestWithContext(b.Context(), signed.method, "http://"+d.Addr()+aplicar, strings.NewReader(signed.body))
					require.NoError(b, err)
					request.Header = signed.header
					response, err := http.DefaultClient.Do(request)
					require.NoError(b, err)
					_, err = io.Copy(io.Discard, response.Body)
					require.NoError(b, err)
					require.NoError(b, response.Body.Close())
					require.Equal(b, http.StatusOK, response.StatusCode)
				}
			})
		}
	}
}
