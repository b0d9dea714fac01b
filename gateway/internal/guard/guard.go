// Package guard decides which requests pass to the replication channels: by address, size, signature and rate.
package guard

import (
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/espejo-replica/espejo/gateway/client/signature"
	"github.com/espejo-replica/espejo/gateway/internal/upload"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/settings"
)

var (
	errAddress = httpx.Refusal{
		Status: http.StatusForbidden, Motivo: "ip_no_permitida", Message: "La dirección de origen no está permitida.",
	}
	errTooLarge = httpx.Refusal{
		Status: http.StatusRequestEntityTooLarge, Motivo: "cuerpo_excedido", Message: "El cuerpo excede el límite de esta ruta.",
	}
	errCompressed = httpx.Refusal{
		Status: http.StatusUnsupportedMediaType, Motivo: "codificacion_no_admitida", Message: "El cuerpo debe enviarse sin comprimir.",
	}
	errRate = httpx.Refusal{
		Status: http.StatusTooManyRequests, Motivo: "limite_excedido", Message: "Demasiadas solicitudes. Reintente en unos segundos.",
	}
)

// details is the contexto of the guard's refusals.
type details struct {
	Address    string   `json:"ip,omitzero"`
	Declared   int64    `json:"bytes,omitzero"`
	Limit      int64    `json:"limite,omitzero"`
	Encoding   string   `json:"codificacion,omitzero"`
	Admitted   []string `json:"admitidos,omitzero"`
	SignedAt   int64    `json:"horaFirma,omitzero"`
	ServerTime int64    `json:"horaServidor,omitzero"`
	Tolerance  float64  `json:"tolerancia,omitzero"`
	RetryAfter int      `json:"reintentarEn,omitzero"`
}

// Rule is what one route asks of a request.
type Rule struct {
	Mode  signature.Mode
	Limit int64 // of the body, in bytes
}

// Guard makes the checks. It is safe for concurrent use.
type Guard struct {
	config  Config
	scheme  *signature.Scheme
	secrets []countedSecret
	budget  Budget
	uploads *upload.Reader
	// outsiders reads for addresses that are not allowed, so that they cannot crowd out the front desk.
	outsiders *upload.Reader
	incidents incident.Reporter
	now       func() time.Time
}

type countedSecret struct {
	text string
	uses prometheus.Counter
}

// New returns a guard with a full rate budget. metrics may be nil.
func New(config Config, incidents incident.Reporter, metrics prometheus.Registerer, now func() time.Time) (*Guard, error) {
	scheme, err := signature.New(signature.Config{
		Header: config.Header, TimestampHeader: config.TimestampHeader,
		PathTemplate: config.PathTemplate, BodyTemplate: config.BodyTemplate,
	})
	if err != nil {
		return nil, err
	}
	g := &Guard{
		config: config, scheme: scheme, budget: NewBudget(config.PerMinute), uploads: upload.NewReader(), outsiders: upload.NewReader(),
		incidents: incidents, now: now,
	}
	uses := promauto.With(metrics).NewCounterVec(prometheus.CounterOpts{
		Name: "espejo_secret_uses_total", Help: "Requests signed with each secret of REPLICACION_SECRETO, by its place in that list.",
	}, []string{"position"})
	for i, secret := range config.Secrets {
		g.secrets = append(g.secrets, countedSecret{string(secret), uses.WithLabelValues(strconv.Itoa(i + 1))})
	}
	return g, nil
}

// Admit returns the body of a request that passes; the caller releases it. An error that is no
// httpx.Refusal is transient: the body did not arrive whole, or there was no room for it.
func (g *Guard) Admit(w http.ResponseWriter, r *http.Request, rule Rule) (upload.Body, error) {
	body, err := g.check(w, r, rule)
	if err != nil {
		body.Release()
	}
	if errors.Is(err, upload.ErrTooLarge) {
		err = errTooLarge.With(details{Declared: max(r.ContentLength, 0), Limit: rule.Limit})
	}
	return body, err
}

func (g *Guard) check(w http.ResponseWriter, r *http.Request, rule Rule) (body upload.Body, err error) {
	from := sourceOf(r, g.config.Proxies)
	if !g.config.Allowed.contain(from.address) {
		if g.signed(w, r, rule) {
			g.report(r, from.String(), causeAddress, "Su firma es correcta, pero esa dirección no está en REPLICACION_IPS.")
		}
		return body, errAddress.With(details{Address: from.String()})
	}

	// What the headers settle is refused without keeping the body, though its size is still judged first.
	encoding := compression(r.Header)
	proof, flaw := g.readProof(r, rule.Mode)
	if encoding != "" || flaw != nil {
		err = g.uploads.Measure(w, r, rule.Limit)
	} else {
		body, err = g.uploads.Read(w, r, rule.Limit)
	}
	if err != nil {
		return body, err
	}
	if encoding != "" {
		return body, errCompressed.With(details{Encoding: encoding, Admitted: []string{"identity"}})
	}

	if flaw == nil && proof.needsBody {
		flaw = g.verify(proof, r, body.Bytes)
	}
	if flaw != nil {
		g.report(r, peer.Gateway, flaw.cause, flaw.refusal.Message)
		return body, flaw.refusal
	}
	return body, g.spend(w, r)
}

// TurnAway tells of a signed request for a channel that is off, by the name of its switch.
func (g *Guard) TurnAway(w http.ResponseWriter, r *http.Request, rule Rule, setting string) {
	if g.signed(w, r, rule) {
		g.report(r, peer.Gateway, causeOff, "Su firma es correcta, pero "+setting+" está apagada.")
	}
}

// signed tells whether the front desk made a request that is refused anyway. Of an outsider's body it reads under 64 KiB.
func (g *Guard) signed(w http.ResponseWriter, r *http.Request, rule Rule) bool {
	proof, flaw := g.readProof(r, rule.Mode)
	if flaw != nil || !proof.needsBody {
		return flaw == nil
	}
	reader := g.uploads
	if !g.config.Allowed.contain(sourceOf(r, g.config.Proxies).address) {
		reader, rule.Limit = g.outsiders, 64*upload.KiB-1
	}
	body, err := reader.Read(w, r, rule.Limit)
	defer body.Release()
	return err == nil && g.verify(proof, r, body.Bytes) == nil
}

// compression names the first content coding that changes the body, if there is one.
func compression(header http.Header) string {
	for _, line := range header["Content-Encoding"] {
		for _, coding := range settings.Split(line) {
			if !strings.EqualFold(coding, "identity") {
				return coding
			}
		}
	}
	return ""
}

func (g *Guard) spend(w http.ResponseWriter, r *http.Request) error {
	wait, ok := g.budget.Spend(g.now())
	if ok {
		return nil
	}
	w.Header().Set("Retry-After", strconv.Itoa(wait))
	refusal := errRate.With(details{Limit: int64(g.config.PerMinute), RetryAfter: wait})
	if r.Method == http.MethodPost {
		refusal.Status = http.StatusServiceUnavailable // on a 429 the PHP sender would drop the change
	}
	return refusal
}
