package httpx

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/status"
)

// failingFor is how long a route's requests must fail, with no success, to be a fault.
const failingFor = 30 * time.Second

// streak is a route's failures since its last success.
type streak struct {
	first, last time.Time
	cause       string
}

// streaks knows which routes keep failing, whatever the cause. One that nobody has tried for status.Patience is forgotten.
type streaks struct {
	mutex   sync.Mutex
	byRoute map[string]streak
}

func (s *streaks) succeeded(route string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.byRoute, route)
}

// failed keeps the words of an unforeseen error out of the cause, since they may quote a member's data.
func (s *streaks) failed(route string, began, ended time.Time, fault *exchange) {
	cause := cmp.Or(database.TroubleOf(fault.fault).Words(), "un error inesperado")
	if fault.outage {
		cause = fault.fault.Error()
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if earlier, failing := s.byRoute[route]; failing && began.Sub(earlier.last) < status.Patience {
		began = earlier.first
	}
	s.byRoute[route] = streak{began, ended, fmt.Sprintf("%s. La última está en el registro con el id %s", cause, fault.id)}
}

func (s *streaks) faults(now time.Time) (faults []status.Fault) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, route := range slices.Sorted(maps.Keys(s.byRoute)) {
		if run := s.byRoute[route]; run.last.Sub(run.first) >= failingFor && now.Sub(run.last) < status.Patience {
			faults = append(faults, status.Fault{
				Cause: status.RouteFails + ": " + route, Message: fmt.Sprintf("Las solicitudes a %s siguen fallando: %s.", route, run.cause),
			})
		}
	}
	return faults
}
