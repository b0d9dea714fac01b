package stage

import (
	"bytes"
	"context"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

// Shadow puts `espejo shadow` before the portal. stop ends it, and gives its report as JSON.
func (p *Portal) Shadow(ctx context.Context) (stop func() ([]byte, error), err error) {
	addr, err := dbtest.FreeAddr()
	if err != nil {
		return nil, err
	}
	command := exec.Command(p.stage.program("espejo"), "shadow", "--json", "--upstream", "http://"+p.Addr)
	command.Dir, command.Env = p.dir, append(slices.Clip(p.env), "HTTP_ADDR="+addr)
	log := filepath.Join(p.dir, "shadow")
	shadow, err := dbtest.Launch(command, log)
	if err != nil {
		return nil, err
	}
	p.Addr, p.undo = addr, append(p.undo, shadow.Kill)
	return func() ([]byte, error) {
		shadow.Stop(time.Minute)
		printed, err := os.ReadFile(log)
		return printed[bytes.Index(printed, []byte("\n{\n"))+1:], err // after the log's lines
	}, shadow.Await(ctx, time.Minute, rig.Answers("http://"+addr+"/readyz", http.StatusOK))
}
