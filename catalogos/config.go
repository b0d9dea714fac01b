package catalogos

import (
	"unicode/utf8"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/settings"
)

// hotelWidth is that of the column in the tables that Espejo creates.
const hotelWidth = 50

// Config holds the service's settings.
type Config struct {
	Database database.Config
	Enabled  bool             `env:"REPLICACION_CATALOGOS_HABILITADA" envDefault:"false"`
	LockWait settings.Seconds `env:"REPLICACION_CATALOGOS_LOCK_TIMEOUT" envDefault:"5"`
	// History is how many applied hashes the seal remembers.
	History int `env:"REPLICACION_CATALOGOS_HISTORIAL" envDefault:"10"`
	// Hotels are the admitted ones where the column is not an ENUM.
	Hotels []string `env:"REPLICACION_CATALOGOS_HOTELES" envDefault:"Hotel 1,Hotel 2"`
}

// Validate implements settings.Validator.
func (c Config) Validate(problems *settings.Problems) {
	c.Database.Validate(problems)
	if c.LockWait <= 0 {
		problems.Addf("REPLICACION_CATALOGOS_LOCK_TIMEOUT", "must be more than 0 seconds")
	}
	if c.History < 1 {
		problems.Addf("REPLICACION_CATALOGOS_HISTORIAL", "must be 1 or more")
	}
	if len(c.Hotels) == 0 {
		problems.Addf("REPLICACION_CATALOGOS_HOTELES", "must name at least one hotel")
	}
	for _, hotel := range c.Hotels {
		if utf8.RuneCountInString(hotel) > hotelWidth {
			problems.Addf("REPLICACION_CATALOGOS_HOTELES", "has a name longer than %d characters: %q", hotelWidth, hotel)
		}
	}
}
