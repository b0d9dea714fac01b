package settings

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/caarlos0/env/v11"
)

// Problems collects what is wrong with the settings, so that all of it is told at once.
type Problems struct{ list []problem } //nolint:errname // a collector first, and an error only through Err

type problem struct{ name, text string }

// Addf records a problem, unless that setting already has one. The text follows the name: "is required".
func (p *Problems) Addf(name, format string, args ...any) {
	if !slices.ContainsFunc(p.list, func(known problem) bool { return known.name == name }) {
		p.list = append(p.list, problem{name, fmt.Sprintf(format, args...)})
	}
}

// Err returns p, or nil if it holds no problem.
func (p *Problems) Err() error {
	if len(p.list) == 0 {
		return nil
	}
	return p
}

// Lines gives one sentence for each bad setting.
func (p *Problems) Lines() []string {
	lines := make([]string, len(p.list))
	for i, each := range p.list {
		lines[i] = each.name + " " + each.text
	}
	return lines
}

func (p *Problems) Error() string {
	return "mend these settings, in the environment or in .env:\n  " + strings.Join(p.Lines(), "\n  ")
}

// Validator is a configuration with rules beyond its fields' types, such as which are required.
// One that holds other configurations calls their Validate itself.
type Validator interface {
	Validate(*Problems)
}

// Parse fills a T by its `env` and `envDefault` tags, and validates it. Its error is a *Problems.
func Parse[T any](source Source) (T, error) {
	var problems Problems
	config := Collect[T](source, &problems)
	return config, problems.Err()
}

// Collect is Parse for several configurations that share one list of problems.
func Collect[T any](source Source, problems *Problems) T {
	values := map[string]string{}
	for _, field := range Fields[T]() {
		value, err := source.resolve(field.Key)
		if err != nil {
			problems.Addf(field.Key, "cannot be read from %s_FILE: %v", field.Key, err)
			continue
		}
		// env names a bad value by its Go field; trying each alone gives the setting's name.
		var bad env.ParseError
		if _, err := fill[T](map[string]string{field.Key: value}); errors.As(err, &bad) {
			problems.Addf(field.Key, "is not valid: %v", bad.Err)
			continue
		}
		values[field.Key] = value
	}
	config, err := fill[T](values)
	if err != nil {
		problems.Addf(fmt.Sprintf("%T", config), "cannot be filled: %v", err)
	}
	if validator, ok := any(&config).(Validator); ok {
		validator.Validate(problems)
	}
	return config
}

// Fields lists the settings of a T, with their defaults.
func Fields[T any]() []env.FieldParams {
	fields, err := env.GetFieldParams(new(T))
	if err != nil {
		panic(err) // a malformed tag: no input causes it
	}
	return fields
}

func fill[T any](values map[string]string) (T, error) {
	var config T
	err := env.ParseWithOptions(&config, env.Options{Environment: values, FuncMap: parsers})
	return config, err
}
