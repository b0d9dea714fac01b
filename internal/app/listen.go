package app

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"
	"go.uber.org/fx"
	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/status"
)

// drainTime is longer than any lock is awaited by default, so that work in flight can finish.
const drainTime = 12 * time.Second

// doors are what the process's two addresses serve.
type doors struct {
	fx.In
	Admin  *http.ServeMux
	Public *gin.Engine `optional:"true"`
}

// listen opens the addresses. It is wired last, so traffic is the first thing to stop.
func (p *Process) listen(lifecycle fx.Lifecycle, doors doors) error {
	secure, err := p.config.tls()
	if err != nil {
		return err
	}
	p.backdoor = p.newServer("ADMIN_ADDR", p.config.AdminAddr, doors.Admin, nil)
	if p.config.AdminAddr != "" {
		lifecycle.Append(fx.StartStopHook(p.backdoor.start, p.backdoor.stop))
	}
	p.front = p.newServer("HTTP_ADDR", cmp.Or(p.config.Addr, p.services[len(p.services)-1].Addr), p.route(doors.Public), secure)
	p.front.RegisterOnShutdown(func() { close(p.draining) })
	lifecycle.Append(fx.StartStopHook(p.front.start, p.front.stop))
	return nil
}

func (p *Process) route(public *gin.Engine) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch reading := r.Method == http.MethodGet || r.Method == http.MethodHead; {
		case reading && r.URL.Path == "/healthz":
			writeHealth(w, httpx.OK("", "En marcha.", map[string]bool{}))
		case reading && r.URL.Path == "/readyz":
			writeHealth(w, p.readyz(r.Context()))
		case public == nil, r.URL.Path == status.Path && p.config.Peers.Signed(r):
			p.internal.ServeHTTP(w, r)
		default:
			public.ServeHTTP(w, r)
		}
	}
}

// readyz says which services can work. Why one cannot is for the log and the monitor: this route is unsigned.
func (p *Process) readyz(ctx context.Context) httpx.Reply[map[string]bool] {
	reply := httpx.OK("", "Listo.", map[string]bool{})
	for _, service := range p.hosted {
		if reply.Data[service.name] = service.Ready(ctx) == nil; !reply.Data[service.name] {
			refusal := httpx.ErrUnavailable
			reply.Success, reply.Code, reply.Motivo, reply.Message = false, refusal.Status, &refusal.Motivo, refusal.Message
		}
	}
	return reply
}

func writeHealth(w http.ResponseWriter, reply httpx.Reply[map[string]bool]) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(reply.Code)
	_ = json.MarshalWrite(w, reply, json.Deterministic(true)) // fails only if the caller has left
}

type server struct {
	http.Server
	process *Process
	setting string
	addr    string
}

func (p *Process) newServer(setting, addr string, handler http.Handler, secure *tls.Config) *server {
	return &server{process: p, setting: setting, addr: addr, Server: http.Server{
		Handler: handler, TLSConfig: secure, ErrorLog: zap.NewStdLog(p.log),
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       2 * time.Minute,
		WriteTimeout:      3 * time.Minute, // counted from the headers: it covers the upload and a long poll
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    32 << 10,

		DisableGeneralOptionsHandler: true,
	}}
}

func (s *server) start(ctx context.Context) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.addr)
	if err != nil {
		return fmt.Errorf("%w: stop what is using that address, or set another %s", err, s.setting)
	}
	s.addr = listener.Addr().String()
	if s.TLSConfig != nil {
		listener = tls.NewListener(listener, s.TLSConfig)
	}
	s.process.log.Info("listening", zap.String(s.setting, s.addr), zap.String("version", Version()))
	go func() {
		if err := s.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			s.process.fail(err)
		}
	}()
	return nil
}

func (s *server) stop(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, drainTime)
	defer cancel()
	if s.Shutdown(ctx) != nil {
		s.process.log.Warn("cutting the requests that did not finish in time")
		return s.Close()
	}
	return nil
}
