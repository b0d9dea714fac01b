package settings

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/go-envparse"
)

var (
	assignment = regexp.MustCompile(`^(?:export\s+)?([\w.]+)\s*(?:=\s*(.*))?$`)
	quoted     = regexp.MustCompile(`^(?:'[^']*'|"(?:[^"\\]|\\.)*")`)
	reference  = regexp.MustCompile(`\$\{[\w.]+\}`)
	// Laravel allows these in double quotes and envparse does not. NUL stands for a dollar that must not expand.
	forEnvparse = strings.NewReplacer(`\\`, `\\`, `\$`, `\u0000`, "\n", `\n`, "\t", `\t`)
)

// parseDotenv reads text as Laravel does: line by line, so that ${VAR} sees outer and the lines above it.
// Its errors never quote a line, which may hold a secret.
func parseDotenv(text string, outer Source) (map[string]string, error) {
	values := map[string]string{}
	known := slices.Concat(outer, Source{values})
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
	for n := 0; n < len(lines); n++ {
		line, first := strings.TrimSpace(lines[n]), n+1
		if line == "" || line[0] == '#' {
			continue
		}
		parts := assignment.FindStringSubmatch(line)
		if parts == nil {
			return nil, fmt.Errorf("line %d is not NAME=value; start a comment with #", first)
		}
		name, raw := parts[1], parts[2]
		value, err := dotenvValue(raw, known)
		for errors.Is(err, envparse.ErrUnmatchedDouble) && n+1 < len(lines) {
			n++
			raw += "\n" + lines[n]
			value, err = dotenvValue(raw, known)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %s has an unclosed quote or a bad backslash; single quotes keep a value as typed", first, name)
		}
		values[name] = value
	}
	return values, nil
}

func dotenvValue(raw string, known Source) (string, error) {
	switch {
	case strings.HasPrefix(raw, "'"):
		return unquote(raw)
	case strings.HasPrefix(raw, `"`):
		value, err := unquote(forEnvparse.Replace(raw))
		return strings.ReplaceAll(expand(value, known), "\x00", "$"), err
	}
	value, _, _ := strings.Cut(raw, "#")
	return expand(strings.TrimSpace(value), known), nil
}

func unquote(raw string) (string, error) {
	// Before a comment, envparse would cut the last byte of a value that ends in an accent.
	if closed := quoted.FindString(raw); closed != "" {
		raw = closed
	}
	parsed, err := envparse.Parse(strings.NewReader("V=" + raw))
	if failure := new(envparse.ParseError); errors.As(err, &failure) {
		return "", failure.Err
	}
	return parsed["V"], err
}

// expand leaves an unknown ${VAR} as it is, as Laravel does.
func expand(value string, known Source) string {
	return reference.ReplaceAllStringFunc(value, func(match string) string {
		for _, layer := range known {
			if found, ok := layer[match[2:len(match)-1]]; ok {
				return found
			}
		}
		return match
	})
}
