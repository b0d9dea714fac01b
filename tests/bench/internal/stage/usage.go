package stage

import (
	"context"
	"slices"
	"time"

	"github.com/prometheus/procfs"

	"github.com/espejo-replica/espejo/internal/dbtest"
)

// Usage sums a portal's servers and their workers, nginx included.
type Usage struct {
	ServerCPU, DatabaseCPU time.Duration
	PSS                    uint64 // bytes now; a page that processes share counts once
	Peak                   uint64 // bytes resident at each process's highest
}

// Usage reads /proc.
func (p *Portal) Usage() (Usage, error) { return p.stage.usage(p.servers...) }

// Load is the share of a core that was used.
type Load struct {
	Server, Database float64
	Peak             uint64
}

// Load waits, and gives what the portal used meanwhile.
func (p *Portal) Load(ctx context.Context, length time.Duration) (Load, error) {
	return p.stage.load(ctx, length, p.servers...)
}

func (s *Stage) load(ctx context.Context, length time.Duration, servers ...*dbtest.Child) (Load, error) {
	before, err := s.usage(servers...)
	if err != nil {
		return Load{}, err
	}
	select {
	case <-time.After(length):
	case <-ctx.Done():
		return Load{}, ctx.Err()
	}
	after, err := s.usage(servers...)
	return Load{float64(after.ServerCPU-before.ServerCPU) / float64(length), float64(after.DatabaseCPU-before.DatabaseCPU) / float64(length), after.Peak}, err
}

func (s *Stage) usage(servers ...*dbtest.Child) (u Usage, err error) {
	all, err := procfs.AllProcs()
	if err != nil {
		return u, err
	}
	for _, proc := range all {
		stat, err := proc.Stat()
		if err != nil {
			continue // another's process, which has just ended
		}
		cpu := time.Duration(stat.CPUTime() * float64(time.Second))
		if proc.PID == s.database.PID() {
			u.DatabaseCPU = cpu
		}
		if !slices.ContainsFunc(servers, func(c *dbtest.Child) bool { return c.PID() == stat.PID || c.PID() == stat.PPID }) {
			continue
		}
		maps, err := proc.ProcSMapsRollup()
		if err != nil {
			return u, err
		}
		status, err := proc.NewStatus()
		if err != nil {
			return u, err
		}
		u.ServerCPU, u.PSS, u.Peak = u.ServerCPU+cpu, u.PSS+maps.Pss, u.Peak+status.VmHWM
	}
	return u, nil
}
