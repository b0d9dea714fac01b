// Package doctor tests espejo doctor against real databases, mail servers and services.
package doctor

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/tests/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// run runs the command. Its gateway is at an address where nothing listens, unless the settings name another.
func run(t *testing.T, given rig.Settings, args ...string) (code int, output string) {
	t.Helper()
	result := rig.Command{Settings: rig.Defaults().With(rig.Settings{"HTTP_ADDR": rig.FreeAddr(t)}, given)}.Run(t, append([]string{"doctor"}, args...)...)
	return result.Code, result.Stdout + result.Stderr
}

type level string

// The levels and checks, as --json spells them.
const (
	passed  level = "ok"
	warning level = "warning"
	failed  level = "failed"

	schemaCheck    = "schema"
	peersCheck     = "peers"
	requestCheck   = "request"
	signatureCheck = "signature"
	fieldsCheck    = "fields"
)

type finding struct {
	Check   string
	Level   level
	Message string
	Remedy  []string
}

type findings []finding

func examine(t *testing.T, given rig.Settings, args ...string) findings {
	t.Helper()
	code, output := run(t, given, append(args, "--json")...)
	var result struct {
		OK       bool
		Findings findings
	}
	require.NoError(t, json.Unmarshal([]byte(output), &result), output)
	well := len(result.Findings.at(failed)) == 0
	assert.Equal(t, well, result.OK)
	assert.Equal(t, map[bool]int{true: 0, false: 1}[well], code)
	return result.Findings
}

func (f findings) where(keep func(finding) bool) findings {
	return slices.DeleteFunc(slices.Clone(f), func(each finding) bool { return !keep(each) })
}

func (f findings) of(check string) findings {
	return f.where(func(each finding) bool { return each.Check == check })
}

func (f findings) at(levels ...level) findings {
	return f.where(func(each finding) bool { return slices.Contains(levels, each.Level) })
}

// one requires a single finding with that text, and that level.
func (f findings) one(t *testing.T, level level, text string) finding {
	t.Helper()
	found := f.where(func(each finding) bool { return strings.Contains(each.Message, text) })
	require.Len(t, found, 1, "%q among %+v", text, f)
	assert.Equal(t, level, found[0].Level, found[0].Message)
	return found[0]
}

func (f findings) lines() (lines []string) {
	for _, each := range f {
		lines = append(lines, string(each.Level)+": "+each.Message)
	}
	return lines
}
