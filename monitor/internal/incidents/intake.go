package incidents

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/wire"
)

// deskSubject is the subject of a report that names none.
const deskSubject = "privado"

type reply = httpx.Reply[struct{}]

// Intake answers the routes on which reports arrive. It answers only once they are stored.
type Intake struct {
	store *Store
	log   *zap.Logger

	mu      sync.Mutex
	forming *group
	writing sync.Mutex
}

// group is the front desk's reports that arrive during one write, and share the next.
type group struct {
	events []incident.Event
	write  func() error
}

// Mount adds the routes.
func Mount(routes gin.IRouter, store *Store, log *zap.Logger) {
	intake := &Intake{store: store, log: log}
	routes.POST(incident.IntakePath, httpx.Handle(intake.fromService))
	routes.POST(incident.ComparePath, httpx.Handle(intake.compare))
	wire.Incidencias.Mount(routes, httpx.Handle(intake.fromFrontDesk))
}

func (in *Intake) fromService(c *gin.Context) (reply, error) {
	var batch incident.Batch
	if err := json.Unmarshal(peer.From(c.Request.Context()).Body, &batch); err != nil {
		return reply{}, httpx.ErrContract
	}
	for _, event := range batch.Events {
		if event.Report != nil {
			*event.Report = event.Report.Bounded()
		}
	}
	return accepted(), in.store.Record(c.Request.Context(), batch)
}

func (in *Intake) compare(c *gin.Context) (httpx.Reply[incident.Wanted], error) {
	var set incident.Set
	if err := json.Unmarshal(peer.From(c.Request.Context()).Body, &set); err != nil {
		return httpx.Reply[incident.Wanted]{}, httpx.ErrContract
	}
	wanted, err := in.store.Compare(c.Request.Context(), set)
	return httpx.OK("", "", wanted), err
}

func (in *Intake) fromFrontDesk(c *gin.Context) (reply, error) {
	report, err := parseReport(peer.From(c.Request.Context()).Body)
	if err != nil {
		return reply{}, err
	}
	incident.Log(in.log, report)
	return accepted(), in.join(c.Request.Context(), report).write()
}

// join lets a flood cost one transaction for many requests, and take one place in the database's queue.
func (in *Intake) join(ctx context.Context, report incident.Report) *group {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.forming == nil {
		formed := new(group)
		formed.write = sync.OnceValue(func() error {
			in.writing.Lock()
			defer in.writing.Unlock()
			in.mu.Lock()
			in.forming = nil
			in.mu.Unlock()
			return in.store.Record(context.WithoutCancel(ctx), incident.Batch{Events: formed.events})
		})
		in.forming = formed
	}
	in.forming.events = append(in.forming.events, incident.Event{Report: &report})
	return in.forming
}

func accepted() reply {
	answer := httpx.OK("", "Incidencia recibida.", struct{}{})
	answer.Code = http.StatusAccepted
	return answer
}

// parseReport refuses as little as it can, with ErrContract: a refused report is one that nobody hears of.
func parseReport(body []byte) (incident.Report, error) {
	var fields struct {
		Code    jsontext.Value `json:"codigo"`
		Cause   jsontext.Value `json:"causa"`
		Subject jsontext.Value `json:"sujeto"`
		Message jsontext.Value `json:"mensaje"`
		Context jsontext.Value `json:"contexto"`
	}
	var bad httpx.FieldErrors
	if jsontext.Value(body).Kind() != '{' || json.Unmarshal(body, &fields) != nil {
		bad.Add("cuerpo", "Debe ser un objeto JSON en UTF-8.")
		return incident.Report{}, bad.Err()
	}
	scalar := func(name string, value jsontext.Value) string {
		if kind := value.Kind(); kind == '{' || kind == '[' || kind == 't' || kind == 'f' {
			bad.Add(name, "Debe ser un texto o un número.")
		}
		return asText(value)
	}
	report := incident.Report{
		Code:  incident.Code(strings.TrimSpace(scalar("codigo", fields.Code))),
		Cause: scalar("causa", fields.Cause), Subject: scalar("sujeto", fields.Subject),
		Message: asText(fields.Message), Context: asContext(fields.Context),
	}
	if report.Code == "" {
		bad.Add("codigo", "Es obligatorio.")
	}
	if report.Subject == "" {
		report.Subject = deskSubject
	}
	return report.Bounded(), bad.Err()
}

// asText gives a string's text, nothing for null, and any other value as its JSON.
func asText(value jsontext.Value) string {
	var text string
	if len(value) > 0 && json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}

// asContext also takes a list, which is how PHP writes an empty object or one with numbered keys.
func asContext(value jsontext.Value) map[string]string {
	var (
		object map[string]jsontext.Value
		list   []jsontext.Value
	)
	items := map[string]string{}
	switch {
	case len(value) == 0:
	case json.Unmarshal(value, &object) == nil:
		for name, item := range object {
			items[name] = asText(item)
		}
	case json.Unmarshal(value, &list) == nil:
		for i, item := range list {
			items[strconv.Itoa(i)] = asText(item)
		}
	default:
		items["contexto"] = asText(value)
	}
	return items
}
