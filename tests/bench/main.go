// Command bench measures Espejo beside a Laravel reconstruction and bare SQL, and prints the
// tables of docs/performance.md. Run it through scripts/bench, on Linux.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/espejo-replica/espejo/tests/bench/internal/load"
	"github.com/espejo-replica/espejo/tests/bench/internal/stage"
)

// Paths from the repository's root.
const (
	snapshotFile = "canonicalizer/testdata/snapshot.json"
	oracleFile   = "canonicalizer/testdata/canon.php"
	pageFile     = "docs/performance.md"
	chartFile    = "docs/performance.svg"
)

// A section measures one subject, and fills the place of its name in the page.
type section struct {
	name    string
	measure func(*bench, context.Context) (report, error)
	mariadb []string // options beyond the defaults
}

var sections = []section{
	{name: "laravel", measure: (*bench).besideLaravel},
	{name: "canonicalizer", measure: (*bench).canonicalizer},
	{name: "sales", measure: (*bench).sales},
	{name: "held", measure: (*bench).heldBacklog},
	{name: "apart", measure: (*bench).apart},
	{name: "shadow", measure: (*bench).shadow},
	{name: "sqlite", measure: (*bench).sqlite},
	{name: "catalog-growth", measure: (*bench).catalogGrowth},
	{name: "club", measure: (*bench).clubGrowth, mariadb: largeServer},
	{name: "agent", measure: (*bench).agent, mariadb: largeServer},
	{name: "history-growth", measure: (*bench).historyGrowth, mariadb: largeServer},
}

var largeServer = []string{"--innodb-buffer-pool-size=2G", "--innodb-log-file-size=1G"}

type options struct {
	sections []section
	length   time.Duration // measured time for each workload and target
	history  int           // reservations in the large database
	club     int           // reservations of a club, of which a tenth are current
	rest     time.Duration // how long a portal is left alone
	held     int           // snapshots in the backlog
	runs     int           // of the comparison with Laravel
	write    bool
}

type bench struct {
	options
	stage    *stage.Stage
	snapshot load.Snapshot
}

func main() {
	chosen, err := parseOptions()
	if err != nil {
		fmt.Fprintf(os.Stderr, "bench: %v; see scripts/bench --help\n", err)
		os.Exit(2)
	}
	if err := run(chosen); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func parseOptions() (o options, err error) {
	var names []string
	for _, s := range sections {
		names = append(names, s.name)
	}
	only := flag.String("only", strings.Join(names, ","), "the sections to run")
	seconds := flag.Float64("seconds", 9, "measured time for each workload and target; SQLite and growth take half")
	flag.IntVar(&o.history, "history", 1_000_000, "reservations in history-growth's large database")
	flag.IntVar(&o.club, "club", 200_000, "reservations in the sections club and agent")
	flag.DurationVar(&o.rest, "rest", 290*time.Second, "how long those sections measure a portal that nobody uses")
	flag.IntVar(&o.held, "held", 50_000, "snapshots in the section held")
	flag.IntVar(&o.runs, "runs", 3, "runs of the section laravel, whose range is printed")
	flag.BoolVar(&o.write, "write", false, "also put the results into "+pageFile+" and its chart")
	flag.Usage = func() {
		fmt.Fprint(os.Stderr, "Measures Espejo, and prints Markdown tables. It needs Linux, 4 GB of free memory, TMPDIR on a real disk with 3 GB free,\n"+
			"and Debian's mariadb-server, nginx-light, php-fpm, php-mysql, php-mbstring and php-laravel-framework.\n\nexample: scripts/bench --only laravel,apart --seconds 3\n\n")
		flag.PrintDefaults()
	}
	flag.Parse()

	switch {
	case flag.NArg() > 0:
		return o, fmt.Errorf("unknown argument %q", flag.Arg(0))
	case !(*seconds > 0 && *seconds <= 3600):
		return o, errors.New("--seconds must be above 0 and at most 3600")
	case o.held < 1 || o.runs < 1 || o.club < 10 || o.rest <= 0:
		return o, errors.New("--held and --runs must be at least 1, --club at least 10, and --rest above 0")
	case o.history <= smallHistory:
		return o, fmt.Errorf("--history must be above the small database's %d", smallHistory)
	}
	o.length = time.Duration(*seconds * float64(time.Second))
	for name := range strings.SplitSeq(*only, ",") {
		i := slices.Index(names, name)
		if i < 0 {
			return o, fmt.Errorf("no section %q; choose from %s", name, strings.Join(names, ", "))
		}
		o.sections = append(o.sections, sections[i])
	}
	return o, nil
}

func run(o options) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	b := &bench{options: o}
	if b.snapshot, err = load.ReadSnapshot(snapshotFile, oracleFile); err != nil {
		return err
	}
	if b.stage, err = stage.New(ctx); err != nil {
		return err
	}
	defer b.stage.Close()
	machine, err := b.stage.Describe(ctx)
	if err != nil {
		return err
	}

	for _, s := range o.sections {
		if err := b.stage.NewDatabase(s.mariadb...); err != nil {
			return err
		}
		r, err := s.measure(b, ctx)
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		r.footnote = fmt.Sprintf("`scripts/bench --only %s --seconds %g`, %s: %s.",
			s.name, o.length.Seconds(), time.Now().Format(time.DateOnly), machine)
		fmt.Printf("## %s\n\n%s\n", s.name, r.markdown())
		if o.write {
			if err := r.write(s.name); err != nil {
				return err
			}
		}
	}
	return nil
}
