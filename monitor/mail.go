package monitor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/monitor/internal/delivery"
	"github.com/espejo-replica/espejo/monitor/internal/mail"
	"github.com/espejo-replica/espejo/monitor/internal/notice"
)

// ErrNoMail means that the settings leave mail off. Its message names the one that is missing.
var ErrNoMail = errors.New("incidents are mailed to nobody")

// CheckMail logs in to the mail server and offers it each recipient, but sends nothing. It returns
// where mail goes, in words. The error is ErrNoMail, a *settings.Problems, or a line for each refusal.
func CheckMail(ctx context.Context, source settings.Source) (string, error) {
	config, err := settings.Parse[mail.Config](source)
	if err != nil {
		return "", err
	}
	if lacking := config.Lacks(); lacking != "" {
		return "", fmt.Errorf("%w: set %s", ErrNoMail, lacking)
	}
	return config.Route(), mail.Sender{Config: config}.Check(ctx)
}

func testMailCommand(env *cli.Env) *cobra.Command {
	return &cobra.Command{
		Use:   "test-mail",
		Short: "Send a test message to every recipient and the webhook, and explain any failure",
		Long: "Sends one test message to each address in REPLICACION_MONITOREO_CORREOS and RECEPCION_CORREOS, and to\n" +
			"MONITOR_WEBHOOK_URL if it is set. It needs no database and no running service.",
		Example: "  espejo incidents test-mail",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			channels, err := cli.Config[Channels](env)
			if err != nil {
				return err
			}
			calendar, err := env.Calendar()
			if err != nil {
				return err
			}
			return sendTests(command, channels, calendar)
		},
	}
}

func sendTests(command *cobra.Command, channels Channels, calendar clock.Clock) (failures error) {
	send := func(transport delivery.Transport, to string) error {
		err := transport.Send(command.Context(), delivery.NewParcel(to, notice.Test(calendar.Now())))
		if failures = errors.Join(failures, err); err == nil {
			fmt.Fprintf(command.OutOrStdout(), "Sent to %s.\n", to)
		}
		return err
	}
	if channels.Webhook != "" {
		_ = send(delivery.Hook(channels.Webhook), "the webhook")
	}
	if lacking := channels.Mail.Lacks(); lacking != "" {
		return errors.Join(failures, fmt.Errorf("%w: set %s", ErrNoMail, lacking))
	}
	for _, to := range slices.Concat(channels.Mail.Recipients()) {
		if err := send(mail.Sender{Config: channels.Mail, Clock: calendar}, to); err != nil && !errors.As(err, new(delivery.RefusalError)) {
			break // the server takes nothing: the rest would fail alike
		}
	}
	if failures == nil {
		fmt.Fprintf(command.OutOrStdout(), "All was taken: %s.\n", channels.Mail.Route())
	}
	return failures
}
