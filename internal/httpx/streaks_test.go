package httpx

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestARouteIsAFaultAfterThirtySecondsOfFailuresWithNoSuccess(t *testing.T) {
	s := streaks{byRoute: map[string]streak{}}
	at := func(seconds int64) time.Time { return time.Unix(seconds, 0) }
	fail := func(seconds int64) {
		s.failed("/entrante", at(seconds), at(seconds), &exchange{id: "ab", fault: errors.New("connection refused"), outage: true})
	}
	fail(0)
	assert.Empty(t, s.faults(at(100)), "one failure is no streak")
	s.succeeded("/entrante")
	fail(101)
	fail(130)
	assert.Empty(t, s.faults(at(130)))
	s.succeeded("/estado")
	fail(131)
	require.Len(t, s.faults(at(131)), 1)
	assert.Equal(t, "Las solicitudes a /entrante siguen fallando: connection refused. La última está en el registro con el id ab.", s.faults(at(131))[0].Message)
	assert.Empty(t, s.faults(at(731)))
	fail(800)
	assert.Empty(t, s.faults(at(800)), "a failure long after the last begins a new streak")
}
