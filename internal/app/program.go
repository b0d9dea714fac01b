package app

import (
	"context"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/espejo-replica/espejo/internal/cli"
)

// version is set by scripts/package.
var version string

// Version is the release that this program was built as, or what Go knows of its source.
func Version() string {
	if version != "" {
		return version
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" && build.Main.Version != "(devel)" {
		return build.Main.Version
	}
	return "0.0.0-dev"
}

// Main is the whole program of a service that runs alone.
func Main(service Service) {
	env := new(cli.Env)
	root := NewProgram(service.Name, service.Summary, env, service)
	root.AddCommand(ServeCommand(service.Name, env, service))
	Exit(root)
}

// NewProgram returns a root command with migrate and the services' own commands.
func NewProgram(name, summary string, env *cli.Env, services ...Service) *cobra.Command {
	root := &cobra.Command{Use: name, Short: summary, Version: Version(), Example: "  " + name + " serve"}
	root.CompletionOptions.HiddenDefaultCmd = true
	env.Bind(root)
	root.AddCommand(migrateCommand(name, env, services))
	for _, service := range services {
		if service.Commands != nil {
			cli.Add(root, service.Commands(env)...)
		}
	}
	return root
}

// Exit runs root and exits with its code. SIGTERM or SIGINT ends the command's context; a second one kills.
func Exit(root *cobra.Command) {
	// Go would end a crash with exit code 2, which means bad settings, and systemd does not restart after it.
	debug.SetTraceback("crash")
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	context.AfterFunc(ctx, stop)
	root.SetOut(os.Stdout)
	os.Exit(cli.Run(ctx, root, os.Args[1:]))
}

// ServeCommand returns the command that runs services until it is told to stop.
func ServeCommand(program string, env *cli.Env, services ...Service) *cobra.Command {
	return &cobra.Command{
		Use:     "serve",
		Short:   "Serve requests until SIGTERM",
		Example: "  " + program + " serve --env-file /etc/espejo/espejo.env",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			source, err := env.Settings()
			if err != nil {
				return err
			}
			tuneCollector()
			// A signal during the start is honoured once it is over, so that the exit is a clean one.
			process, err := Start(context.WithoutCancel(command.Context()),
				Options{Services: services, Settings: source, Log: NewLog(command.ErrOrStderr()), Clock: env.Clock})
			if err != nil {
				return err
			}
			return process.Wait(command.Context())
		},
	}
}

// NewLog writes JSON lines, so that a caller's text can never pose as another line.
func NewLog(w io.Writer) *zap.Logger {
	format := zap.NewProductionEncoderConfig()
	format.EncodeTime = zapcore.ISO8601TimeEncoder
	return zap.New(zapcore.NewCore(zapcore.NewJSONEncoder(format), zapcore.Lock(zapcore.AddSync(w)), zap.InfoLevel))
}
