// Package deskagent is the portal's side of the desk agent: its check-ins, and what it asks beyond the replication routes.
package deskagent

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/status"
	"github.com/espejo-replica/espejo/internal/wire"
	"github.com/espejo-replica/espejo/reservaciones/internal/payload"
)

const (
	// missedAfter outlasts a standby's takeover.
	missedAfter = 30 * time.Second
	// overruledAfter is when an agent without the turn may speak for the front desk.
	overruledAfter = 3 * wire.AgentCheckInEvery
	subject        = "agente"
)

// sentences has each cause of E19. %d is its count.
var sentences = map[string]string{
	wire.AgentStopped:  "El agente de recepción dejó de presentarse: nada viaja entre recepción y el portal.",
	wire.MassRemoval:   "Desaparecieron de golpe %d reservaciones vigentes de recepción. El agente no las cancela en el portal hasta que alguien lo confirme.",
	wire.DeskRestored:  "La base de datos de recepción parece restaurada: el portal sabe más que el agente de %d reservaciones, que esperan a que alguien lo confirme.",
	wire.CannotRead:    "El agente no puede leer la base de datos de recepción.",
	wire.CannotSend:    "El agente no logra enviar reservaciones al portal.",
	wire.CannotStore:   "El agente no puede recoger las reservaciones del portal, que esperan.",
	wire.RatesNotSent:  "El agente no puede enviar las tarifas.",
	wire.MembersUnsent: "El agente no puede enviar los socios.",
}

// Link keeps the agent's last check-in.
type Link struct {
	Reads, Writes *database.DB
	// deafUntil is when this copy last could not have heard a check-in, in Unix nanoseconds.
	deafUntil atomic.Int64
}

// Mount adds the routes.
func (l *Link) Mount(routes gin.IRouter) {
	l.deafUntil.Store(time.Now().UnixNano())
	wire.Agente.Mount(routes, httpx.Handle(func(c *gin.Context) (httpx.Reply[struct{}], error) {
		return httpx.OK("", "Recibido.", struct{}{}), l.checkIn(c.Request.Context(), peer.From(c.Request.Context()).Body)
	}))
	wire.Inventario.Mount(routes, httpx.Handle(func(c *gin.Context) (httpx.Reply[wire.Inventory], error) {
		found, err := inventory(l.Reads.Read(c.Request.Context()), peer.From(c.Request.Context()).Query)
		return httpx.OK("", "", found), err
	}))
}

func (l *Link) checkIn(ctx context.Context, body []byte) error {
	var sent wire.AgentState
	if json.Unmarshal(body, &sent) != nil {
		return payload.Refuse("cuerpo", "Debe ser el estado de un agente.")
	}
	return l.Writes.Write(ctx, func(tx *database.Tx) error {
		replaced := "DELETE FROM espejo_enlace"
		if !sent.Working && !sent.Retired {
			replaced += " WHERE vistoEn < " + tx.NowPlus(-overruledAfter)
		}
		if err := tx.Exec(replaced).Error; err != nil || sent.Retired {
			return err
		}
		return tx.Exec(tx.InsertIgnore()+" INTO espejo_enlace (id, vistoEn, estado) VALUES (1, "+tx.Now()+", ?)", string(body)).Error
	})
}

// read gives nil if the club has no agent.
func (l *Link) read(ctx context.Context) (*status.Agent, error) {
	var rows []struct {
		Estado string
		Age    int
	}
	if err := l.Reads.Read(ctx).Table("espejo_enlace").Select("estado, " + l.Reads.SecondsSince("vistoEn") + " AS age").Scan(&rows).Error; err != nil {
		l.deafUntil.Store(time.Now().UnixNano())
		return nil, fmt.Errorf("read the agent's check-in: %w", err)
	}
	if len(rows) == 0 {
		return nil, nil
	}
	var state wire.AgentState
	if err := json.Unmarshal([]byte(rows[0].Estado), &state); err != nil {
		return nil, fmt.Errorf("read the agent's check-in: %w", err)
	}
	silence := time.Duration(rows[0].Age) * time.Second
	if min(silence, time.Since(time.Unix(0, l.deafUntil.Load()))) >= missedAfter {
		state.Troubles = append(state.Troubles, wire.AgentTrouble{Cause: wire.AgentStopped})
	}
	agent := &status.Agent{SilentSeconds: rows[0].Age, ComparedAt: state.ComparedAt, Lag: state.Lag, Loaded: state.Loaded}
	for _, trouble := range state.Troubles {
		if sentence, known := sentences[trouble.Cause]; known {
			sentence = strings.Replace(sentence, "%d", fmt.Sprint(trouble.Count), 1)
			agent.Faults = append(agent.Faults, status.Fault{Cause: trouble.Cause, Message: strings.TrimSpace(sentence + " " + trouble.Detail)})
		}
	}
	return agent, nil
}

// Describe fills the agent's part of the status that the monitor reads.
func (l *Link) Describe(ctx context.Context, service *status.Service) (err error) {
	service.Agent, err = l.read(ctx)
	return err
}

// Condition is E19 for each of the agent's troubles.
func (l *Link) Condition() incident.Condition {
	return incident.Condition{
		Name: subject, Codes: []incident.Code{incident.AgentWaits}, Causes: slices.Sorted(maps.Keys(sentences)), Remind: true, Every: 2 * time.Second,
		Holds: func(ctx context.Context, found func(incident.Report)) error {
			agent, err := l.read(ctx)
			if agent == nil {
				return err
			}
			for _, fault := range agent.Faults {
				found(incident.Report{Code: incident.AgentWaits, Subject: subject, Cause: fault.Cause, Message: fault.Message})
			}
			return nil
		},
	}
}
