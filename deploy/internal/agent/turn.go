package agent

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/espejo-replica/espejo/internal/wire"
)

const (
	lease      = 10 * time.Second
	renewEvery = 2 * time.Second
	leaseEnd   = "UTC_TIMESTAMP(6) + INTERVAL 10 SECOND"
)

//go:embed tables.sql
var tables string

var errTurnLost = errors.New("another agent has the turn, or the agent's tables were restored")

// turn is the right to work. It is a row, so it holds among machines and on a cluster.
type turn struct {
	db    *sql.DB
	owner string
	pulse atomic.Int64
	end   context.CancelCauseFunc
}

// takeTurn gives nil while another agent has it.
func takeTurn(ctx context.Context, db *sql.DB, owner string) (*turn, error) {
	var free bool
	err := db.QueryRowContext(ctx, "SELECT hasta IS NULL OR hasta < UTC_TIMESTAMP(6) FROM espejo_agente_turno").Scan(&free)
	if errors.Is(err, sql.ErrNoRows) || isMissing(err) {
		free, err = true, createTables(ctx, db)
	}
	if err != nil || !free {
		return nil, err
	}
	if taken, err := affected(db.ExecContext(ctx,
		"UPDATE espejo_agente_turno SET dueno = ?, pulso = 0, estado = NULL, hasta = "+leaseEnd+" WHERE hasta IS NULL OR hasta < UTC_TIMESTAMP(6)", owner)); !taken {
		return nil, err
	}
	return &turn{db: db, owner: owner}, nil
}

func createTables(ctx context.Context, db *sql.DB) error {
	for statement := range strings.SplitSeq(tables+"INSERT IGNORE INTO espejo_agente_turno (id) VALUES (1)", ";\n") {
		if _, err := db.ExecContext(ctx, statement); err != nil {
			return fmt.Errorf("create the agent's tables: %w", err)
		}
	}
	return nil
}

// keep renews the turn, and ends it if that has not worked for a whole lease.
func (t *turn) keep(ctx context.Context, state func() wire.AgentState) {
	overdue := time.AfterFunc(lease, func() { t.end(errTurnLost) })
	defer overdue.Stop()
	for ; ctx.Err() == nil; pause(ctx, renewEvery) {
		text, _ := json.Marshal(state(), jsontext.AllowInvalidUTF8(true)) // plain values
		renewed, err := affected(t.db.ExecContext(ctx,
			"UPDATE espejo_agente_turno SET pulso = pulso + 1, estado = ?, hasta = "+leaseEnd+" WHERE dueno = ? AND pulso >= ?", string(text), t.owner, t.pulse.Load()))
		if renewed {
			t.pulse.Add(1)
			overdue.Reset(lease)
		} else if err == nil {
			t.end(errTurnLost)
		}
	}
}

// release lets a standby begin at once. If it fails, the lease runs out.
func (t *turn) release(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), renewEvery)
	defer cancel()
	_, _ = t.db.ExecContext(ctx, "UPDATE espejo_agente_turno SET hasta = NULL WHERE dueno = ?", t.owner)
}

// in runs work in a transaction that sees the turn as this agent's, with tables that were not restored under it.
func (t *turn) in(ctx context.Context, options *sql.TxOptions, work func(session) error) error {
	pulse := t.pulse.Load()
	return transact(ctx, t.db, options, func(s session) error {
		var mine bool
		if err := s.row("SELECT dueno = ? AND pulso >= ? FROM espejo_agente_turno", t.owner, pulse).Scan(&mine); err != nil {
			return err
		}
		if !mine {
			t.end(errTurnLost)
			return errTurnLost
		}
		return work(s)
	})
}
