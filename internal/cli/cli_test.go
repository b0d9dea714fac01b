package cli_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/settings"
)

func group(name string, result error) *cobra.Command {
	parent := &cobra.Command{Use: "things"}
	parent.AddCommand(&cobra.Command{Use: name, Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error { return result }})
	return parent
}

func TestExitCodes(t *testing.T) {
	var problems settings.Problems
	problems.Addf("DB_CONNECTION", "is required")
	for args, want := range map[string]struct {
		code int
		said string
	}{
		"things well":         {0, ""},
		"things finding":      {1, ""},
		"things refused":      {1, "espejo: no such mark"},
		"things misused":      {2, "Run 'espejo things misused --help'"},
		"things unset":        {2, "DB_CONNECTION is required"},
		"things well extra":   {2, "extra"},
		"things well --bogus": {2, "--bogus"},
		"things wel":          {2, "wel"},
		"things":              {2, "name one of the commands"},
		"thongs":              {2, "thongs"},
	} {
		root := &cobra.Command{Use: "espejo"}
		cli.Add(root, group("well", nil), group("finding", cli.ErrFinding), group("refused", errors.New("no such mark")),
			group("misused", cli.Usagef("not a number")), group("unset", problems.Err()))
		var said strings.Builder
		root.SetErr(&said)
		assert.Equal(t, want.code, cli.Run(t.Context(), root, strings.Fields(args)), args)
		assert.Contains(t, said.String(), want.said, args)
		assert.Equal(t, want.said == "", said.Len() == 0, args)
	}
}

func TestACellCannotDriveTheTerminal(t *testing.T) {
	var out strings.Builder
	require.NoError(t, cli.PrintTable(&out, [][]string{{"ID", "NAME"}, {"100", "a\x1b[2J\tb"}}))
	assert.Equal(t, "ID   NAME\n100  \"a\\x1b[2J\\tb\"\n", out.String())
}
