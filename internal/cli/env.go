package cli

import (
	"github.com/spf13/cobra"

	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/internal/textfile"
)

// Env is where commands get their settings and their time. Tests fill Source and Clock themselves.
type Env struct {
	Source settings.Source
	Clock  clock.Clock
	// Encoding is that of the text files that a command is given.
	Encoding textfile.Encoding

	file string
}

// Bind adds the flags that every command takes.
func (e *Env) Bind(root *cobra.Command) {
	root.PersistentFlags().StringVar(&e.file, "env-file", "", "read settings from this `file` instead of .env")
	root.PersistentFlags().Var(&e.Encoding, "encoding", "encoding of text files that have no BOM, such as windows-1252")
}

// Settings reads the environment and the .env file, once.
func (e *Env) Settings() (settings.Source, error) {
	if e.Source == nil {
		source, err := settings.Load(e.file, e.Encoding)
		if err != nil {
			return nil, Usagef("read settings: %w", err)
		}
		e.Source = source
	}
	return e.Source, nil
}

// Calendar returns the clock of APP_TIMEZONE.
func (e *Env) Calendar() (clock.Clock, error) {
	if e.Clock != nil {
		return e.Clock, nil
	}
	zone, err := Config[settings.Zone](e)
	return clock.System(zone.Location), err
}

// Config reads the settings of a T. A command asks only for those that it needs.
func Config[T any](e *Env) (T, error) {
	source, err := e.Settings()
	if err != nil {
		return *new(T), err
	}
	return settings.Parse[T](source)
}
