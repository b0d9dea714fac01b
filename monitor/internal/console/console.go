// Package console is the staff's web view of the replication, its reservations and its incidents. Its one script refreshes Estado.
package console

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"text/template"
	"time"

	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/monitor/internal/delivery"
	"github.com/espejo-replica/espejo/monitor/internal/incidents"
	"github.com/espejo-replica/espejo/monitor/internal/probe"
)

const (
	pageTimeout = 10 * time.Second
	maxForm     = 256 << 10
	policy      = "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
	// firstScreen opens even while the monitor's database is down, which is when it is needed.
	firstScreen = "GET /{$}"
)

// Console is what the pages read.
type Console struct {
	Passwords Passwords
	// DB holds the console's own tables.
	DB       *database.DB
	Store    *incidents.Store
	Peers    peer.Directory
	Services []probe.Service
	// Ready returns why the monitor itself cannot work, or nil.
	Ready func(context.Context) error
	// Queues has the channels that are set up.
	Queues  map[string]*delivery.Queue
	Version string
	Clock   clock.Clock
	Log     *zap.Logger

	exits exits
	keys  cookieKeys
}

// handler writes a page, or returns why it does not.
type handler func(http.ResponseWriter, *http.Request) error

// route is a page or an action, and the least role that may use it.
type route struct {
	pattern string
	needs   role
	serve   handler
}

func (c *Console) routes() []route {
	return slices.Concat(c.workRoutes(), []route{
		{firstScreen, reception, c.home},
		{"GET /incidencias", admin, c.list},
		{"POST /incidencias", admin, c.answerListed},
		{"GET /incidencias/{id}", admin, c.detail},
		{"POST /incidencias/{id}", admin, c.act(c.changeOne)},
		{"POST /silencios", admin, c.act(c.liftRule)},
		{"/", reception, func(http.ResponseWriter, *http.Request) error { return errNoPage }},
	})
}

// Handler serves the console from the root of an address.
func (c *Console) Handler() http.Handler {
	door, mux := newDoor(c), http.NewServeMux()
	mux.Handle("GET /assets/{file}", http.FileServerFS(assets))
	mux.Handle("POST /entrar", c.page(door.enter))
	mux.Handle("POST /salir", c.page(door.leave))
	for _, each := range append(c.routes(), route{"GET /entrar", reception, goHome}, route{"GET /salir", reception, goHome}) {
		mux.Handle(each.pattern, c.page(door.guard(each)))
	}
	sameOrigin := http.NewCrossOriginProtection()
	sameOrigin.SetDenyHandler(c.page(func(http.ResponseWriter, *http.Request) error { return errCrossSite }))
	return sameOrigin.Handler(http.MaxBytesHandler(mux, maxForm))
}

func (c *Console) home(w http.ResponseWriter, r *http.Request) error {
	if !personOf(r).Admin() {
		return redirect(w, r, "/reservaciones")
	}
	return c.overview(w, r)
}

func goHome(w http.ResponseWriter, r *http.Request) error { return redirect(w, r, "/") }

func redirect(w http.ResponseWriter, r *http.Request, page string) error {
	http.Redirect(w, r, page, http.StatusSeeOther)
	return nil
}

// refusal is a "no" with the words that the person sees. From an action, it means that nothing was done.
type refusal struct {
	status int
	Text   string
}

func (r refusal) Error() string { return r.Text }

var (
	errNoPage    = refusal{http.StatusNotFound, "Esta página no existe."}
	errBadForm   = refusal{http.StatusBadRequest, "No se entendió la solicitud, y no se hizo nada. Vuelva a cargar la página."}
	errCrossSite = refusal{http.StatusForbidden, "La solicitud vino de otro sitio, y no se hizo nada."}
	errDatabase  = refusal{http.StatusServiceUnavailable, "El monitor no puede usar su base de datos. Intente de nuevo en un momento."}
	errFault     = refusal{http.StatusInternalServerError, "La consola tuvo un error inesperado. El detalle está en el registro del monitor."}
)

// refusalOf gives the words for any error, and logs one that has none of its own.
func (c *Console) refusalOf(r *http.Request, err error) refusal {
	if refused, foreseen := errors.AsType[refusal](err); foreseen {
		return refused
	}
	c.Log.Warn("console page failed", zap.String("route", r.Pattern), zap.Error(err))
	if errors.As(err, new(template.ExecError)) {
		return errFault
	}
	return errDatabase
}

// page gives a handler its time limit, its headers, and its refusal if it fails outside a session.
func (c *Console) page(serve handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("Cache-Control", "no-store")
		header.Set("Referrer-Policy", "same-origin") // an address may hold a member's name
		header.Set("X-Content-Type-Options", "nosniff")
		ctx, cancel := context.WithTimeout(r.Context(), pageTimeout)
		defer cancel()
		if err := serve(w, r.WithContext(ctx)); err != nil {
			c.refuse(w, r, err)
		}
	})
}

// Tidy deletes the sessions and the actions that nobody can ask for any more.
func (c *Console) Tidy(ctx context.Context) error {
	now := c.Clock.Now()
	return c.DB.Write(ctx, func(tx *database.Tx) error {
		if err := tx.Delete(&exit{}, "hasta < ?", now.UnixMilli()).Error; err != nil {
			return err
		}
		return tx.Delete(&deed{}, "hechaEn < ?", now.Add(-sessionLife).UnixMilli()).Error
	})
}
