package stage

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/tests/rig"
)

// services are in the order in which they start.
var services = []string{"monitor", "catalogos", "reservaciones", "gateway"}

func (p *Portal) createKey(ctx context.Context) error {
	p.Command = func(args ...string) *exec.Cmd {
		command := exec.CommandContext(ctx, p.stage.program("espejo"), args...)
		command.Dir, command.Env = p.dir, p.env
		return command
	}
	out, err := Output(p.Command("keys", "create", "--integration", "bench", "--scopes", "catalogo,reservaciones,tx,socios", "--json"))
	if err != nil {
		return err
	}
	var created struct{ Key string }
	err = json.Unmarshal([]byte(out), &created)
	p.Key = created.Key
	return err
}

func (p *Portal) startTogether(ctx context.Context) error {
	addr, err := dbtest.FreeAddr()
	if err != nil {
		return err
	}
	if p.Console, err = dbtest.FreeAddr(); err != nil {
		return err
	}
	p.env = append(p.env, "ADMIN_ADDR="+p.Console, "ADMIN_PASSWORD="+p.Secret)
	return p.startService(ctx, "espejo", addr)
}

// Restart stops and starts a portal of one process.
func (p *Portal) Restart(ctx context.Context) error {
	p.servers[0].Stop(20 * time.Second)
	p.servers = nil
	return p.startService(ctx, "espejo", p.Addr)
}

func (p *Portal) startApart(ctx context.Context) (err error) {
	addrs := make([]string, len(services))
	p.env = append(p.env, "GATEWAY_SECRETO_INTERNO="+rand.Text()+rand.Text())
	for i, service := range services {
		if addrs[i], err = dbtest.FreeAddr(); err != nil {
			return err
		}
		p.env = append(p.env, strings.ToUpper(service)+"_URL=http://"+addrs[i])
	}
	for i, service := range services {
		if err := p.startService(ctx, service, addrs[i]); err != nil {
			return err
		}
	}
	return nil
}

// startService leaves the portal's address at the last one started.
func (p *Portal) startService(ctx context.Context, program, addr string) error {
	p.Addr = addr
	env := append(slices.Clip(p.env), "HTTP_ADDR="+addr)
	return p.serve(ctx, env, rig.Answers("http://"+addr+"/readyz", http.StatusOK), p.stage.program(program), "serve")
}
