package portal

import (
	"context"
	"strings"
	"sync/atomic"

	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/database"
)

// Needs is what one service requires of the database: some of the portal's tables, and its own.
type Needs struct {
	Tables     []string
	Migrations database.Migrations
}

// Schema is a service's view of the database's tables.
type Schema struct {
	// Clock gives the Stamps. Only a schema that guides writes needs it.
	Clock clock.Clock

	db     *database.DB
	needs  Needs
	limits atomic.Pointer[Limits]
}

// NewSchema returns a schema with the baseline's limits, until Prepare has read the live ones.
func NewSchema(db *database.DB, needs Needs) *Schema {
	schema, limits := &Schema{db: db, needs: needs}, Baseline(needs.Tables...)
	schema.limits.Store(&limits)
	return schema
}

// Prepare makes the database fit for the service, as far as DB_MIGRAR allows.
// What is then still missing is named in a database.SchemaError.
func (s *Schema) Prepare(ctx context.Context) error {
	if len(s.needs.Tables) > 0 {
		if s.db.MayMigrate() {
			if err := CreateIfEmpty(ctx, s.db); err != nil {
				return err
			}
		}
		if err := s.Refresh(ctx); err != nil {
			return err
		}
	}
	return s.db.Prepare(ctx, s.needs.Migrations)
}

// Refresh reads the columns again, so that a new hotel or a wider column needs no restart.
func (s *Schema) Refresh(ctx context.Context) error { return s.RefreshOn(s.db.Read(ctx)) }

// RefreshOn is Refresh for a caller that holds a connection.
func (s *Schema) RefreshOn(q *database.Tx) error {
	limits, gaps, err := inspect(q, s.needs.Tables)
	if err != nil {
		return err
	}
	if len(gaps) > 0 {
		names := make([]string, len(gaps))
		for i, gap := range gaps {
			names[i] = gap.String()
		}
		return database.SchemaError("the portal's database lacks " + strings.Join(names, ", ") +
			": check DB_DATABASE, or run `espejo doctor` for what would mend it")
	}
	s.limits.Store(&limits)
	return nil
}

// Limits returns the columns as last read.
func (s *Schema) Limits() Limits { return *s.limits.Load() }

// plugin carries a Schema on a pool's gorm sessions.
type plugin struct{ schema *Schema }

func (plugin) Name() string { return "portal" }

// Guide makes s the SchemaOf these pools' sessions. Call it before they are used.
func (s *Schema) Guide(pools ...*database.DB) {
	for _, pool := range pools {
		pool.Attach(plugin{s})
	}
}

// SchemaOf gives the schema that guides a session's pool, or else one with the baseline's reservations and marks.
func SchemaOf(tx *database.Tx) *Schema {
	if attached, ok := tx.Plugins[plugin{}.Name()].(plugin); ok {
		return attached.schema
	}
	return NewSchema(nil, Needs{Tables: []string{Reservations, Rooms, Marks}})
}
