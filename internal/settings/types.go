package settings

import (
	"fmt"
	"os"
	"reflect"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // APP_TIMEZONE must work on a host without zone files
	"unicode/utf8"

	"github.com/caarlos0/env/v11"
)

// Secret is text that prints as asterisks. Convert it to a string to use it.
type Secret string

const redacted = "********"

func (Secret) String() string { return redacted }

// GoString hides the secret from %#v.
func (Secret) GoString() string { return redacted }

// MarshalText hides the secret from JSON and from zap.
func (Secret) MarshalText() ([]byte, error) { return []byte(redacted), nil }

// Seconds is a span of time, set in seconds.
type Seconds time.Duration

// Duration converts s.
func (s Seconds) Duration() time.Duration { return time.Duration(s) }

// UnmarshalText reads from 0 up to a year.
func (s *Seconds) UnmarshalText(text []byte) error {
	const year = 366 * 24 * 60 * 60
	if seconds, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64); err == nil && seconds >= 0 && seconds <= year {
		*s = Seconds(seconds * float64(time.Second))
		return nil
	}
	return fmt.Errorf("%q is not a number of seconds from 0 to %d", text, year)
}

// Zone is the setting of the portal's time zone.
type Zone struct {
	Location *time.Location `env:"APP_TIMEZONE" envDefault:"America/Mexico_City"`
}

// Split reads a comma-separated list, without the spaces around its items or the empty ones.
func Split(list string) []string {
	var items []string
	for item := range strings.SplitSeq(list, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

var parsers = map[reflect.Type]env.ParserFunc{
	reflect.TypeFor[bool]():     one(parseBool),
	reflect.TypeFor[int]():      one(parseCount),
	reflect.TypeFor[[]int]():    listOf(parseCount),
	reflect.TypeFor[[]string](): listOf(asText[string]),
	reflect.TypeFor[[]Secret](): one(parseSecrets),
}

func asText[T ~string](text string) (T, error) { return T(text), nil }

// shortestListed keeps the piece after a secret's own comma from becoming a secret.
const shortestListed = 16

// parseSecrets reads a list in which \, stands for a comma. Its error quotes none of it.
func parseSecrets(text string) (secrets []Secret, err error) {
	items := Split(strings.ReplaceAll(text, `\,`, "\x00"))
	for _, item := range items {
		if len(items) > 1 && utf8.RuneCountInString(item) < shortestListed {
			return nil, fmt.Errorf(`commas separate secrets, and each in a list needs %d characters or more; write a comma that is part of one as \,`, shortestListed)
		}
		secrets = append(secrets, Secret(strings.ReplaceAll(item, "\x00", ",")))
	}
	return secrets, nil
}

func parseBool(text string) (bool, error) {
	value, err := strconv.ParseBool(strings.ToLower(text))
	if err != nil {
		return false, fmt.Errorf("%q is neither true nor false", text)
	}
	return value, nil
}

func parseCount(text string) (int, error) {
	value, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return 0, fmt.Errorf("%q is not a whole number from 0 to 2147483647", text)
	}
	return int(value), nil
}

func one[T any](parse func(string) (T, error)) env.ParserFunc {
	return func(text string) (any, error) { return parse(strings.TrimSpace(text)) }
}

func listOf[T any](parse func(string) (T, error)) env.ParserFunc {
	return func(text string) (any, error) {
		var list []T
		for _, item := range Split(text) {
			value, err := parse(item)
			if err != nil {
				return nil, err
			}
			list = append(list, value)
		}
		return list, nil
	}
}

// State says where a service keeps what must outlast a restore of the database.
type State struct {
	Folders string `env:"STATE_DIRECTORY" envDefault:".espejo"`
}

// Folder is the first, since systemd lists every StateDirectory.
func (s State) Folder() string {
	folder, _, _ := strings.Cut(s.Folders, string(os.PathListSeparator))
	return folder
}
