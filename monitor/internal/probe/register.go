package probe

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/internal/peer"
	"github.com/espejo-replica/espejo/internal/status"
	"github.com/espejo-replica/espejo/internal/wire"
)

// missedAfter is a silence that means that a copy is gone. It is several check-ins.
const missedAfter = 25 * time.Second

// Register keeps the services' check-ins, for every copy of the monitor.
type Register struct {
	db *database.DB
	// deafUntil is when the monitor last could not take a check-in, in Unix nanoseconds. Silence before that says nothing.
	deafUntil atomic.Int64
}

// NewRegister takes the time that it is given to be the monitor's start.
func NewRegister(db *database.DB, started time.Time) *Register {
	r := &Register{db: db}
	r.deafUntil.Store(started.UnixNano())
	return r
}

// Mount adds the route of the check-ins.
func (r *Register) Mount(routes gin.IRouter) {
	routes.POST(status.CheckInPath, httpx.Handle(func(c *gin.Context) (httpx.Reply[struct{}], error) {
		var sent status.CheckIn
		if json.Unmarshal(peer.From(c.Request.Context()).Body, &sent) != nil {
			return httpx.Reply[struct{}]{}, httpx.ErrContract
		}
		return httpx.OK("", "", struct{}{}), r.Note(c.Request.Context(), sent)
	}))
}

// Note stores a check-in, and forgets the copies of its service that are gone.
func (r *Register) Note(ctx context.Context, sent status.CheckIn) error {
	state, err := json.Marshal(sent.Service, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return r.heard(r.db.Write(ctx, func(tx *database.Tx) error {
		err := tx.Exec("DELETE FROM espejo_presencia WHERE servicio = ? AND (copia = ? OR vistoEn < "+tx.NowPlus(-missedAfter)+")", sent.Service.Name, sent.Copy).Error
		if err != nil {
			return err
		}
		return tx.Exec("INSERT INTO espejo_presencia (servicio, copia, vistoEn, estado) VALUES (?, ?, "+tx.Now()+", ?)", sent.Service.Name, sent.Copy, string(state)).Error
	}))
}

func (r *Register) heard(err error) error {
	if err != nil {
		r.deafUntil.Store(time.Now().UnixNano())
		return fmt.Errorf("keep the check-ins: %w", err)
	}
	return nil
}

// Presence is what the check-ins say of a service.
type Presence struct {
	// Last is its latest state, with the faults of all its copies. Its Name is empty if it is not expected.
	Last status.Service
	// Overdue says that it should have checked in by now, if it is there at all.
	Overdue bool
}

// Roll gives each service's presence. The rates' service is not expected while the gateway has its channel off.
func (r *Register) Roll(ctx context.Context) (map[string]Presence, error) {
	var rows []struct {
		Estado string
		Age    int
	}
	err := r.db.Read(ctx).Table("espejo_presencia").Select("estado, " + r.db.SecondsSince("vistoEn") + " AS age").Order("vistoEn").Scan(&rows).Error
	if err := r.heard(err); err != nil {
		return nil, err
	}
	listening := time.Since(time.Unix(0, r.deafUntil.Load())) >= missedAfter
	roll := map[string]Presence{peer.Gateway: {Overdue: listening}, peer.Reservaciones: {Overdue: listening}, peer.Catalogos: {Overdue: listening}}
	for _, row := range rows {
		var state status.Service
		if err := json.Unmarshal([]byte(row.Estado), &state); err != nil {
			return nil, fmt.Errorf("read a check-in: %w", err)
		}
		silent := time.Duration(row.Age)*time.Second >= missedAfter
		if state.Faults = append(roll[state.Name].Last.Faults, state.Faults...); silent {
			state.Faults = nil
		}
		roll[state.Name] = Presence{state, silent && listening}
	}
	if slices.Contains(roll[peer.Gateway].Last.Off, wire.CatalogueSwitch) && roll[peer.Catalogos].Overdue {
		roll[peer.Catalogos] = Presence{Overdue: true}
	}
	return roll, nil
}

// Condition is E10 for each fault that a copy reports of itself.
func (r *Register) Condition() incident.Condition {
	return incident.Condition{
		Name: "fallas", Codes: []incident.Code{incident.NotReady}, Causes: []string{status.RouteFails, status.StateFile, status.SweepFails}, Remind: true, Every: time.Second,
		Holds: func(ctx context.Context, found func(incident.Report)) error {
			roll, err := r.Roll(ctx)
			for name, presence := range roll {
				for _, fault := range presence.Last.Faults {
					found(incident.Report{Code: incident.NotReady, Subject: name, Cause: fault.Cause, Message: fault.Message})
				}
			}
			return err
		},
	}
}
