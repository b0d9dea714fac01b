package keys

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/portal"
	"github.com/espejo-replica/espejo/internal/settings"
)

// Commands gives the groups keys and integrations.
func Commands(env *cli.Env, needs portal.Needs) []*cobra.Command {
	c := commands{env, needs}
	keys := &cobra.Command{
		Use: "keys", Short: "Make, list and revoke the member API's keys", Example: "  espejo keys list",
	}
	keys.AddCommand(c.create(), c.list(), c.revoke())
	integrations := &cobra.Command{
		Use: "integrations", Short: "Suspend or resume a caller of the member API", Example: "  espejo integrations suspend caja",
	}
	integrations.AddCommand(
		c.suspend("suspend", "Refuse all the keys of an integration, within 5 s", "suspended", true),
		c.suspend("resume", "Admit a suspended integration again, within 5 s", "resumed", false))
	return []*cobra.Command{keys, integrations}
}

type commands struct {
	env   *cli.Env
	needs portal.Needs
}

func (c commands) create() *cobra.Command {
	var request Request
	command := &cobra.Command{
		Use:   "create --integration NAME",
		Short: "Make a key, and its integration if that is new",
		Long:  "Makes a key and prints it once: only its hash is stored. An integration may have any number of keys.",
		Example: "  espejo keys create --integration sitio --scopes catalogo,reservaciones,pagos\n" +
			"  espejo keys create --integration sitio --public --origin https://club.example.com",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			key, err := request.Key()
			if err != nil {
				return cli.Usagef("%w", err)
			}
			return portal.Use(command.Context(), c.env, c.needs, func(db *database.DB, _ *portal.Schema) error {
				secret, err := Create(command.Context(), db, &key, time.Now())
				if err != nil {
					return err
				}
				return printCreated(command, key, secret)
			})
		},
	}
	flags := command.Flags()
	flags.StringVar(&request.Integration, "integration", "", "the `name` of the site, partner or till that will use the key")
	flags.StringSliceVar(&request.Scopes, "scopes", []string{string(Catalogue)}, "what the key may do, out of "+join(scopes))
	flags.BoolVar(&request.Public, "public", false, "make a key for browsers, with the scope catalogo only")
	flags.StringSliceVar(&request.Origins, "origin", nil, "a `URL` whose pages may use the public key; repeat it for more")
	return cli.WithJSON(command)
}

func printCreated(command *cobra.Command, key Key, secret string) error {
	if key.Suspended {
		command.PrintErrf("The integration %q is suspended: the key will work after `integrations resume`.\n", key.Integration)
	}
	if cli.WantsJSON(command) {
		return cli.PrintJSON(command.OutOrStdout(), struct {
			ID  string `json:"id"`
			Key string `json:"key"`
		}{key.ID, secret})
	}
	_, err := fmt.Fprintf(command.OutOrStdout(), "Key %s of %s, with scopes %s. Copy it now: it is not shown again.\n%s\n",
		key.ID, key.Integration, join(key.Scopes), secret)
	return err
}

func (c commands) list() *cobra.Command {
	return cli.WithJSON(&cobra.Command{
		Use: "list", Short: "List every key, without its secret", Example: "  espejo keys list --json", Args: cobra.NoArgs,
		RunE: portal.RunE(c.env, c.needs, func(command *cobra.Command, _ []string, db *database.DB) error {
			keys, err := List(command.Context(), db)
			if err != nil {
				return err
			}
			return cli.PrintList(command, keys, "", []string{"ID", "INTEGRATION", "KIND", "STATE", "CREATED", "SCOPES", "ORIGINS"}, Key.row)
		}),
	})
}

func (k Key) row() []string {
	kind, state := "secret", "active"
	if k.Public {
		kind = "public"
	}
	if k.Revoked {
		state = "revoked"
	} else if k.Suspended {
		state = "suspended"
	}
	return []string{k.ID, k.Integration, kind, state, k.Created, join(k.Scopes), join(k.Origins)}
}

func (c commands) revoke() *cobra.Command {
	return &cobra.Command{
		Use: "revoke KEY_ID", Short: "End a key for good, within 5 s", Example: "  espejo keys revoke key_5f2a9c01d3b7",
		Args: cobra.ExactArgs(1),
		RunE: portal.RunE(c.env, c.needs, func(command *cobra.Command, args []string, db *database.DB) error {
			found, err := Revoke(command.Context(), db, args[0], time.Now())
			if err != nil {
				return fmt.Errorf("revoke the key: %w", err)
			}
			if !found {
				// The argument is not repeated: it may be the key itself.
				return errors.New("no key has that id: `keys list` shows the ids, which start with key_")
			}
			command.Printf("Key %s is revoked.\n", args[0])
			c.note(command, db)
			return nil
		}),
	}
}

func (c commands) suspend(verb, summary, done string, suspended bool) *cobra.Command {
	var release bool
	suspend := &cobra.Command{
		Use: verb + " NAME", Short: summary, Example: "  espejo integrations " + verb + " caja", Args: cobra.ExactArgs(1),
		RunE: portal.RunE(c.env, c.needs, func(command *cobra.Command, args []string, db *database.DB) error {
			name := strings.TrimSpace(args[0])
			id, err := Suspend(command.Context(), db, name, suspended)
			if err != nil {
				return fmt.Errorf("%s %q: %w", verb, name, err)
			}
			if id == "" {
				return fmt.Errorf("no integration is named %q: `keys list` shows the names, in which letter case counts", name)
			}
			command.Printf("Integration %s is %s.\n", name, done)
			if c.note(command, db); release {
				return releaseHolds(command, id)
			}
			return nil
		}),
	}
	if suspended {
		suspend.Flags().BoolVar(&release, "release-holds", false, "also cancel its unpaid holds, which frees their rooms")
	}
	return suspend
}

// releaseHolds runs the command of reservaciones, whose tables these are not, if this program has it.
func releaseHolds(command *cobra.Command, integration string) error {
	release, rest, err := command.Root().Find([]string{"payments", "release"})
	if err != nil || len(rest) > 0 {
		return fmt.Errorf("this program has no bookings: to release the holds, run `reservaciones payments release %s`", integration)
	}
	time.Sleep(trustFor) // until then a gateway may still admit a new hold
	return release.RunE(command, []string{integration})
}

func (c commands) note(command *cobra.Command, db *database.DB) {
	state, err := cli.Config[settings.State](c.env)
	if err == nil {
		err = DenialsIn(state).Note(command.Context(), db)
	}
	if err != nil {
		command.PrintErrf("The state file will have this once the gateway runs, since this command cannot write it: %v\n", err)
	}
}
