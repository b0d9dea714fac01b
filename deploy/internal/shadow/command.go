// Package shadow passes the front desk's requests on to the PHP portal, and reports where Espejo would have done otherwise.
package shadow

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/espejo-replica/espejo/internal/app"
	"github.com/espejo-replica/espejo/internal/cli"
)

// drainTime is how long the requests in flight get at a stop, and then how long the queue does.
const drainTime = 12 * time.Second

// Command returns `shadow`, for an installation of these services.
func Command(env *cli.Env, services ...app.Service) *cobra.Command {
	var upstream string
	command := &cobra.Command{
		Use:   "shadow --upstream URL",
		Short: "Pass requests on to the PHP portal, and report where Espejo would differ",
		Long: "Listens on HTTP_ADDR, and passes every request to the PHP portal and its reply back, unchanged. Afterwards it judges each\n" +
			"exchange of replication. It only reads the database, and sends no mail. On SIGTERM it prints its report, and exits 1 if that has a finding or nothing was judged.",
		Example: "  espejo shadow --upstream http://127.0.0.1:8090",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			portal, err := url.Parse(upstream)
			if err != nil || portal.Host == "" || portal.Scheme != "http" && portal.Scheme != "https" || strings.Trim(portal.Path, "/") != "" {
				return cli.Usagef("--upstream must be the PHP portal's scheme, host and port, with no path, such as http://127.0.0.1:8090")
			}
			config, err := cli.Config[app.Config](env)
			if err != nil {
				return err
			}
			log := app.NewLog(command.ErrOrStderr())
			bench, err := newBench(env, services, log)
			if err != nil {
				return err
			}
			defer bench.db.Close()
			if err := serve(command.Context(), config, newProxy(portal, bench, log), bench, log); err != nil {
				return err
			}
			return bench.tally.print(command)
		},
	}
	command.Flags().StringVar(&upstream, "upstream", "", "the `URL` at which the PHP portal answers")
	return cli.WithJSON(command)
}

// serve returns once ctx has ended and what was queued is judged.
func serve(ctx context.Context, config app.Config, handler http.Handler, bench *bench, log *zap.Logger) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", cmp.Or(config.Addr, "127.0.0.1:8080"))
	if err != nil {
		return fmt.Errorf("%w: stop what is using that address, or set another HTTP_ADDR", err)
	}
	log.Info("listening", zap.String("HTTP_ADDR", listener.Addr().String()), zap.String("version", app.Version()))
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, ErrorLog: zap.NewStdLog(log)}
	failed := make(chan error, 1)
	go func() {
		if config.CertFile != "" {
			failed <- server.ServeTLS(listener, config.CertFile, config.KeyFile)
		} else {
			failed <- server.Serve(listener)
		}
	}()
	defer bench.start()()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
	defer cancel()
	if server.Shutdown(draining) != nil {
		return server.Close()
	}
	return nil
}
