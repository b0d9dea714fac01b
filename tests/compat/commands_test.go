package compat

import (
	"regexp"
	"strings"
	"testing"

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
