package stage

import (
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
func (p *Portal) Usage() (u Usage, err error) {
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
		if proc.PID == p.stage.database.PID() {
			u.DatabaseCPU = cpu
		}
		if !slices.ContainsFunc(p.servers, func(s *dbtest.Child) bool { return s.PID() == stat.PID || s.PID() == stat.PPID }) {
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
