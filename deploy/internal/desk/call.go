package desk

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/espejo-replica/espejo/gateway/client"
	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/textfile"
	"github.com/espejo-replica/espejo/internal/wire"
)

const longestPoll = 30 * time.Second

func callCommand(env *cli.Env) *cobra.Command {
	return &cobra.Command{
		Use:   "call METHOD PATH [FILE]",
		Short: "Make one signed request and print the reply",
		Long: "Make one signed request to the gateway at ESPEJO_URL, with FILE (- is standard input) as its body.\n" +
			"The reply's body goes to standard output. The exit code is 0 for a 2xx status, and 1 otherwise.",
		Example: "  espejo call GET '" + wire.Estado.Path + "?ids=500123'\n" +
			"  espejo call POST " + wire.Entrante.Path + " reservation.json",
		Args: cobra.RangeArgs(2, 3),
		RunE: func(command *cobra.Command, args []string) error {
			request, err := requestFrom(command, env, args)
			if err != nil {
				return err
			}
			c, err := connect(command, env)
			if err != nil {
				return err
			}
			defer c.Close()
			reply, err := c.Do(command.Context(), request)
			if client.ActionFor(err) == client.Park {
				return cli.Usagef("%w", err)
			} else if err != nil {
				return explain(err)
			}
			return printReply(command, reply)
		},
	}
}

func requestFrom(command *cobra.Command, env *cli.Env, args []string) (request client.Request, err error) {
	request = client.Request{Method: strings.ToUpper(args[0]), Path: args[1], Wait: longestPoll}
	if len(args) == 3 {
		request.Body, err = readText(command, env, args[2])
	}
	return request, err
}

func readText(command *cobra.Command, env *cli.Env, path string) ([]byte, error) {
	file, _, err := open(command, path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(textfile.NewReader(file, env.Encoding))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

func printReply(command *cobra.Command, reply *client.Reply) error {
	for line := range strings.Lines(string(reply.Body)) {
		// JSON has no raw C0 controls, so this touches only another server's page.
		if line = strings.TrimRight(line, "\r\n"); strings.ContainsFunc(line, func(r rune) bool { return r < ' ' && r != '\t' }) {
			line = cli.Printable(line)
		}
		command.Println(line)
	}
	if reply.Status >= http.StatusMultipleChoices {
		return explain(&client.ReplyError{Reply: *reply})
	}
	return nil
}
