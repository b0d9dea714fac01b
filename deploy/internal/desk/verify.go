package desk

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/espejo-replica/espejo/gateway/client"
	"github.com/espejo-replica/espejo/gateway/client/reservaciones"
	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/textfile"
)

type verification struct {
	command *cobra.Command
	env     *cli.Env

	json, partial bool

	report *report
	edited map[int64]bool
	listed []int32 // the only thing that grows with the file: four bytes a reservation
}

func verifyCommand(env *cli.Env) *cobra.Command {
	v := verification{env: env}
	command := &cobra.Command{
		Use:   "verify FILE",
		Short: "Compare the front desk's list of reservations with the portal",
		Long: `Say which of the front desk's reservations are missing from the portal, behind, ahead or different
there, and exit 1 if any is. It changes nothing.

FILE (- is standard input) is CSV or JSON lines with the columns idReservacionPrivado, replicaVersion
and reservacionHashReplica, or just id, version and hash.

Where the DB_* settings open the portal's database, it also compares the rows with what Espejo
wrote, and lists the reservations that only the portal has, and the highest of the front desk's ids that the portal knows.`,
		Example: "  espejo reservations verify reservations.csv",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			run := v
			run.command = command
			return run.run(command.Context(), args[0])
		},
	}
	command.Flags().BoolVar(&v.json, "json", false, "print JSON")
	command.Flags().BoolVar(&v.partial, "partial", false, "FILE has only some reservations: do not list those that only the portal has")
	return command
}

func (v *verification) run(ctx context.Context, path string) error {
	c, err := connect(v.command, v.env)
	if err != nil {
		return err
	}
	defer c.Close()
	if v.report, err = newReport(v.json); err != nil {
		return err
	}
	defer v.report.discard()

	db, err := v.openPortal(ctx)
	if err != nil { // no fault: the command usually runs on the front desk's side
		v.command.PrintErrf("Not looking at the portal's own rows: %v\n", err)
	} else {
		defer func() { _ = db.Close() }()
		if err := v.compareRows(ctx, db); err != nil {
			return fmt.Errorf("read the portal's database: %w", err)
		}
	}
	if err := v.compareFile(ctx, c, path); err != nil {
		return err
	}
	if v.report.totals.Checked == 0 {
		return fmt.Errorf("%s lists no reservation, so nothing was checked", path)
	}
	if db != nil && !v.partial {
		if err := v.searchPortal(ctx, db); err != nil {
			return fmt.Errorf("read the portal's database: %w", err)
		}
	}
	if err := v.report.print(v.command.OutOrStdout()); err != nil {
		return err
	}
	if v.report.findings > 0 {
		return cli.ErrFinding
	}
	return nil
}

func (v *verification) compareFile(ctx context.Context, c *client.Client, path string) error {
	file, size, err := open(v.command, path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	progress := newProgress(v.command.ErrOrStderr(), size)
	defer func() { _ = progress.Finish() }()

	reservations, err := newList(textfile.NewReader(io.TeeReader(file, progress), v.env.Encoding))
	for err == nil {
		var batch []reservaciones.Expected
		if batch, err = reservations.batch(); len(batch) == 0 {
			break
		}
		if err := v.compare(ctx, c, batch); err != nil {
			return explain(err)
		}
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (v *verification) compare(ctx context.Context, c *client.Client, batch []reservaciones.Expected) error {
	findings, err := reservaciones.Reconcile(ctx, c, batch)
	for _, expected := range batch {
		v.listed = append(v.listed, int32(expected.PrivateID)) //nolint:gosec // Whole admits 31 bits
		if v.edited[expected.PrivateID] && !slices.ContainsFunc(findings, func(f reservaciones.Finding) bool { return f.Expected == expected }) {
			findings = append(findings, reservaciones.Finding{Expected: expected, Mismatch: reservaciones.Different})
		}
	}
	v.report.totals.Checked += len(batch)
	for _, f := range findings {
		if f.Mismatch == reservaciones.Different && v.edited[f.Expected.PrivateID] {
			f.Mismatch = drifted
		}
		v.report.add(finding{
			Kind: f.Mismatch, PrivateID: f.Expected.PrivateID,
			Desk: &deskSide{Version: f.Expected.Version, Hash: f.Expected.Hash}, Portal: portalSide(f.Portal),
		})
	}
	return err
}

// quietBar keeps a file that grows while it is read from failing the read.
type quietBar struct{ *progressbar.ProgressBar }

func (b quietBar) Write(read []byte) (int, error) {
	_ = b.Add(len(read))
	return len(read), nil
}

// newProgress shows a bar only on a terminal. A size of -1 gives a spinner.
func newProgress(w io.Writer, size int64) quietBar {
	file, isFile := w.(*os.File)
	return quietBar{progressbar.NewOptions64(size,
		progressbar.OptionSetVisibility(isFile && term.IsTerminal(int(file.Fd()))), //nolint:gosec // a descriptor is small
		progressbar.OptionSetWriter(w), progressbar.OptionSetDescription("Verifying"),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetSpinnerChangeInterval(0),
		progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish(),
	)}
}
