package doctor

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Whatever the file holds, reading it does not panic. As the body of a recording, it is among the readings.
func FuzzRecording(f *testing.F) {
	for _, seed := range []string{
		"", "{}\r\n", "2\r\n{}\r\n0\r\n\r\n", "7fffffff\n", `{"habitaciones": [[], {"extras": [null]}], "Reservacion": []}`,
		"POST /a?b HTTP/1.1\nContent-Length: -1\nX-A: 1800000000\nX-B: v2=" + strings.Repeat("0", 64) + "\n\n{",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if request, err := parseRequest(text); err == nil {
			require.NotEmpty(t, request.bodies)
			request.proofs()
		}
		body := append([]byte("{"), bytes.TrimPrefix(text, []byte("{"))...)
		request, err := parseRequest(fmt.Appendf(nil, "POST /reservaciones/replicacion/entrante HTTP/1.1\r\nHost: portal\r\nContent-Length: %d\r\n\r\n%s", len(body), body))
		require.NoError(t, err)
		require.Contains(t, request.bodies, body)
		e := exam{request: request}
		e.checkRequest(t.Context())
		require.True(t, slices.ContainsFunc(e.findings, func(each finding) bool { return each.Check == fieldsCheck }))
	})
}
