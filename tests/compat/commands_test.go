package compat

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/tests/rig"
)

// command is what --help says of a command.
type command struct {
	line  string // espejo keys create
	help  string
	flags []string
	group bool
}

var (
	subcommandList = regexp.MustCompile(`(?s)Available Commands:\n(.*?)\n\n`)
	ownFlagList    = regexp.MustCompile(`(?s)\nFlags:\n(.*?)(\n\n|$)`)
	flagName       = regexp.MustCompile(`(?m)^ +(?:-\w, )?(--[\w-]+)`)
)

func describe(line, help string) command {
	c := command{line: line, help: help}
	for _, flag := range flagName.FindAllStringSubmatch(ownFlagList.FindString(help), -1) {
		if flag[1] != "--help" {
			c.flags = append(c.flags, flag[1])
		}
	}
	return c
}

func commandsUnder(t *testing.T, program string, path ...string) []command {
	t.Helper()
	help := rig.Command{Program: program}.Run(t, append(path, "--help")...).OK(t)
	commands := []command{describe(strings.Join(append([]string{program}, path...), " "), help)}
	if list := subcommandList.FindStringSubmatch(help); list != nil {
		commands[0].group = true
		for line := range strings.Lines(list[1]) {
			if name := strings.Fields(line)[0]; name != "help" {
				commands = append(commands, commandsUnder(t, program, append(path[:len(path):len(path)], name)...)...)
			}
		}
	}
	return commands
}

func allCommands(t *testing.T) (commands []command) {
	t.Helper()
	for _, program := range []string{rig.Espejo, rig.Gateway, rig.Reservaciones, rig.Catalogos, rig.Monitor} {
		commands = append(commands, commandsUnder(t, program)...)
	}
	help, err := exec.CommandContext(t.Context(), "go", "run", "github.com/espejo-replica/espejo/canonicalizer/cmd/canonicalizer", "--help").Output()
	require.NoError(t, err)
	commands = append(commands, describe("canonicalizer", string(help)))
	for _, usage := range regexp.MustCompile(`(?m)^  (canonicalizer \w+) [A-Z]`).FindAllStringSubmatch(string(help), -1) {
		commands = append(commands, command{line: usage[1], help: string(help)})
	}
	return commands
}
