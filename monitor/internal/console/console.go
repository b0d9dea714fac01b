// Package console is the staff's web view of the replication and its incidents. It uses no script.
package console

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"html/template"
	"net/http"
	"time"

	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/monitor/internal/delivery"
	"github.com/espejo-replica/espejo/monitor/internal/incidents"
	"github.com/espejo-replica/espejo/monitor/internal/probe"
)

const (
	pageTimeout = 10 * time.Second
	maxForm     = 16 << 10
	policy      = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

var (
	//go:embed assets
	assets embed.FS
	//go:embed pages
	pageFiles embed.FS

	pages = template.Must(template.New("").Funcs(words).ParseFS(pageFiles, "pages/*.html"))
)

// Console is what the pages read.
type Console struct {
	// Password opens the console. Without one it stays shut.
	Password settings.Secret
	Store    *incidents.Store
	Services []probe.Service
	// Ready returns why the monitor itself cannot work, or nil.
	Ready func(context.Context) error
	// Queues has the channels that are set up.
	Queues  map[string]*delivery.Queue
	Version string
	Clock   clock.Clock
	Log     *zap.Logger
}

// Handler serves the console from the root of an address.
func (c *Console) Handler() http.Handler {
	door, routes := newDoor(c), http.NewServeMux()
	routes.Handle("GET /assets/{file}", http.FileServerFS(assets))
	routes.Handle("POST /entrar", c.page(door.enter))
	routes.Handle("POST /salir", c.page(door.leave))
	for pattern, serve := range map[string]handler{
		"GET /{$}":               c.overview,
		"GET /incidencias":       c.list,
		"POST /incidencias":      c.changeListed,
		"GET /incidencias/{id}":  c.detail,
		"POST /incidencias/{id}": c.changeOne,
		"POST /silencios":        c.liftRule,
		"/":                      func(http.ResponseWriter, *http.Request) error { return errNoPage },
	} {
		routes.Handle(pattern, c.page(door.guard(serve)))
	}
	sameOrigin := http.NewCrossOriginProtection()
	sameOrigin.SetDenyHandler(c.page(func(http.ResponseWriter, *http.Request) error { return errCrossSite }))
	return sameOrigin.Handler(http.MaxBytesHandler(routes, maxForm))
}

// handler writes a page, or returns why it does not.
type handler func(http.ResponseWriter, *http.Request) error

// refusal is a "no" with the words that the person sees.
type refusal struct {
	status int
	Text   string
}

func (r refusal) Error() string { return r.Text }

var (
	errNoPage    = refusal{http.StatusNotFound, "Esta página no existe."}
	errCrossSite = refusal{http.StatusForbidden, "La solicitud vino de otro sitio, y no se hizo nada."}
	errDatabase  = refusal{http.StatusServiceUnavailable, "El monitor no puede usar su base de datos. Intente de nuevo en un momento."}
)

func (c *Console) page(serve handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), pageTimeout)
		defer cancel()
		err := serve(w, r.WithContext(ctx))
		if err == nil {
			return
		}
		refused, foreseen := errors.AsType[refusal](err)
		if !foreseen {
			c.Log.Warn("console page failed", zap.String("route", r.Pattern), zap.Error(err))
			refused = errDatabase
		}
		_ = render(w, refused.status, "refusal.html", refused) // a page of one fixed text
	})
}

// render writes a whole page or nothing.
func render[View any](w http.ResponseWriter, status int, name string, view View) error {
	var page bytes.Buffer
	if err := pages.ExecuteTemplate(&page, name, view); err != nil {
		return err
	}
	header := w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Security-Policy", policy)
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_, _ = page.WriteTo(w) // fails only if the browser has left
	return nil
}
