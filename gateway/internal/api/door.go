// Package api is the member API's door: keys, origins, scopes and limits. The engine behind it is reservaciones.
package api

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/semaphore"

	"github.com/espejo-replica/espejo/gateway/internal/guard"
	"github.com/espejo-replica/espejo/gateway/internal/keys"
	"github.com/espejo-replica/espejo/gateway/internal/upload"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/settings"
)

const (
	bodyLimit = 64 * upload.KiB
	// mostPolls is how many long polls one integration may have open.
	mostPolls = 100
)

// Config holds the door's settings.
type Config struct {
	Enabled   bool `env:"API_HABILITADA" envDefault:"false"`
	PerMinute int  `env:"API_RATE_LIMIT" envDefault:"6000"`
	Database  database.Config
}

// Validate implements settings.Validator. The gateway's database holds only keys.
func (c Config) Validate(problems *settings.Problems) {
	if c.Enabled {
		c.Database.Validate(problems)
	}
}

// Door admits the API's requests and forwards them.
type Door struct {
	ring      *keys.Ring
	engine    *peer.Peer
	uploads   *upload.Reader // its own, so that the API's callers cannot crowd out replication
	perMinute int
	budgets   sync.Map // spender to guard.Budget
	polls     sync.Map // an integration's id to *semaphore.Weighted
	stopping  context.Context
	cutPolls  context.CancelFunc
}

// spender owns a rate budget. Anyone can use a public key, so it must not spend what bookings need.
type spender struct {
	integration string
	public      bool
}

// NewDoor returns a door that gives each integration perMinute requests a minute, and its public keys as many more.
func NewDoor(ring *keys.Ring, engine *peer.Peer, perMinute int) *Door {
	d := &Door{ring: ring, engine: engine, uploads: upload.NewReader(), perMinute: perMinute}
	d.stopping, d.cutPolls = context.WithCancel(context.Background())
	return d
}

// EndPolls has every long poll answered without more waiting. An engine in another process would go on holding them.
func (d *Door) EndPolls() { d.cutPolls() }

// call is one request on its way through the door.
type call struct {
	*Door
	c     *gin.Context
	route *route

	key    *keys.Key
	intent string
	body   upload.Body
}

func (d *Door) serve(c *gin.Context, to *route) {
	request := call{Door: d, c: c, route: to}
	reply, err := request.run()

	// A page may read its refusals too, except the one that says it is not this key's page.
	d.share(c, !errors.Is(err, envelope.ErrOrigin))
	if shed := reply.Status == http.StatusTooManyRequests || errors.Is(err, envelope.ErrRate); shed && c.Writer.Header().Get("Retry-After") == "" {
		c.Header("Retry-After", "1")
	}
	if err == nil {
		httpx.WriteRaw(c, reply.Status, reply.Motivo, reply.Body)
		return
	}
	if envelope.Of(err).Status == http.StatusUnauthorized {
		c.Header("WWW-Authenticate", "Bearer")
	}
	envelope.Fail(c, err)
}

func (a *call) run() (peer.Response, error) {
	defer a.body.Release()
	for _, check := range []func() error{
		a.keyIsLive,
		a.originFits,
		a.scopeFits,
		a.withinRate,
		a.intentIsWellFormed,
		a.bodyIsJSON,
	} {
		if err := check(); err != nil {
			return peer.Response{}, err
		}
	}
	if a.route.polls {
		open, _ := a.polls.LoadOrStore(a.key.IntegrationID, semaphore.NewWeighted(mostPolls))
		if !open.(*semaphore.Weighted).TryAcquire(1) {
			return peer.Response{}, envelope.ErrRate.Sayf("Esta integración ya tiene %d consultas de eventos abiertas.", mostPolls)
		}
		defer open.(*semaphore.Weighted).Release(1)
	}
	return a.forward()
}

func (a *call) keyIsLive() (err error) {
	scheme, secret, _ := strings.Cut(a.c.GetHeader("Authorization"), " ")
	if secret = strings.TrimSpace(secret); secret == "" || !strings.EqualFold(scheme, "Bearer") {
		return envelope.ErrNoCredential
	}
	switch a.key, err = a.ring.Find(a.c.Request.Context(), secret); {
	case err != nil:
		return envelope.ErrTechnical.Because(err)
	case a.key == nil:
		return envelope.ErrBadCredential
	case a.key.Revoked:
		return envelope.ErrRevoked
	case a.key.Suspended:
		return envelope.ErrSuspended
	}
	return nil
}

func (a *call) originFits() error {
	switch origins := a.c.Request.Header["Origin"]; {
	case !a.key.Public && len(origins) > 0:
		return envelope.ErrSecretInBrowser
	case a.key.Public && (len(origins) != 1 || !slices.Contains(a.key.Origins, origins[0])):
		return envelope.ErrOrigin
	}
	return nil
}

func (a *call) scopeFits() error {
	if scope := a.route.scope; scope != "" && !slices.Contains(a.key.Scopes, scope) {
		return envelope.ErrScope.Sayf("La clave no tiene el permiso «%s», que esta operación requiere.", scope)
	}
	return nil
}

func (a *call) withinRate() error {
	owner := spender{a.key.IntegrationID, a.key.Public}
	budget, known := a.budgets.Load(owner)
	if !known {
		budget, _ = a.budgets.LoadOrStore(owner, guard.NewBudget(a.perMinute))
	}
	wait, ok := budget.(guard.Budget).Spend(time.Now())
	if !ok {
		a.c.Header("Retry-After", strconv.Itoa(wait))
		return envelope.ErrRate
	}
	return nil
}

// intentShape admits a key bare, or in double quotes as the IETF's draft writes it.
var intentShape = regexp.MustCompile(`^([A-Za-z0-9._:-]{8,100}|"[A-Za-z0-9._:-]{8,100}")$`)

func (a *call) intentIsWellFormed() error {
	if !a.route.keyed {
		return nil
	}
	switch a.intent = strings.Join(a.c.Request.Header["Idempotency-Key"], ","); {
	case a.intent == "":
		return envelope.ErrNoKey
	case !intentShape.MatchString(a.intent):
		return envelope.ErrBadKey
	}
	a.intent = strings.Trim(a.intent, `"`)
	return nil
}

func (a *call) bodyIsJSON() (err error) {
	if a.route.method == http.MethodGet {
		return nil
	}
	switch a.body, err = a.uploads.Read(a.c.Writer, a.c.Request, bodyLimit); {
	case errors.Is(err, upload.ErrTooLarge):
		return envelope.ErrUnreadable.Sayf("El cuerpo de la solicitud excede los %d KiB.", bodyLimit/upload.KiB)
	case err != nil:
		httpx.CallersFault(a.c, err)
		return envelope.ErrTechnical // a till would never send a 400 again
	case len(a.body.Bytes) == 0 && a.route.bare, jsontext.Value(a.body.Bytes).IsValid():
		return nil
	}
	return envelope.ErrUnreadable
}
