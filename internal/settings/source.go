// Package settings reads Espejo's settings from the environment and a Laravel-style .env.
package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/caarlos0/env/v11"

	"github.com/espejo-replica/espejo/internal/textfile"
)

// DevFile is where `serve --dev` leaves its settings for later commands.
const DevFile = ".espejo/env"

// Source is a list of layers of settings. The first layer that has a name gives its value.
type Source []map[string]string

// Load reads the environment, then envFile or, if that is empty, any .env in the working folder.
func Load(envFile string, encoding textfile.Encoding) (Source, error) {
	source := Source{env.ToMap(os.Environ())}
	if envFile != "" {
		return source.WithFile(envFile, encoding)
	}
	source, err := source.withOptionalFile(".env", encoding)
	// A real installation must never pick up a switch or a secret from a trial in the same folder.
	if err != nil || source.Get("DB_CONNECTION")+source.Get("DB_URL")+source.Get("REPLICACION_SECRETO") != "" {
		return source, err
	}
	return source.withOptionalFile(DevFile, textfile.Encoding{})
}

// WithFile adds a .env file as the last layer.
func (s Source) WithFile(path string, encoding textfile.Encoding) (Source, error) {
	text, err := textfile.Read(path, encoding)
	if err != nil {
		return s, err
	}
	layer, err := parseDotenv(string(text), s)
	if err != nil {
		return s, fmt.Errorf("%s: %w", path, err)
	}
	return append(s[:len(s):len(s)], layer), nil
}

func (s Source) withOptionalFile(path string, encoding textfile.Encoding) (Source, error) {
	wider, err := s.WithFile(path, encoding)
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	}
	return wider, err
}

// Get returns a setting's text, or nothing if it is unset or unreadable.
func (s Source) Get(name string) string {
	value, _ := s.resolve(name)
	return value
}

// resolve finds name in a connection URL, or itself, or the file that name_FILE gives.
func (s Source) resolve(name string) (string, error) {
	for _, connection := range []URL{DatabaseURL, MailURL} {
		if value, found := connection.part(s, name); found {
			return value, nil
		}
	}
	for _, layer := range s {
		raw, found := layer[name]
		value := laravelValue(raw)
		if path := laravelValue(layer[name+"_FILE"]); path != "" && value == "" {
			text, err := textfile.Read(path, textfile.Encoding{})
			return strings.TrimRight(string(text), "\r\n"), err
		}
		if found {
			return value, nil
		}
	}
	return "", nil
}

// laravelValue maps the words that Laravel's env() does not take literally.
func laravelValue(raw string) string {
	switch strings.ToLower(raw) {
	case "null", "(null)", "(empty)":
		return ""
	case "(true)":
		return "true"
	case "(false)":
		return "false"
	}
	return raw
}

// IsTrue tells whether a switch is on.
func (s Source) IsTrue(name string) bool {
	on, _ := parseBool(strings.TrimSpace(s.Get(name)))
	return on
}
