package doctor

import (
	"fmt"
	"io"
	"strings"

	"github.com/espejo-replica/espejo/internal/cli"
)

type level string

const (
	passed  level = "ok"
	warning level = "warning"
	failed  level = "failed"
)

type finding struct {
	Check   string `json:"check"`
	Level   level  `json:"level"`
	Message string `json:"message"`
	// Remedy holds statements, commands or lines for .env, one an item.
	Remedy []string `json:"remedy,omitempty"`
}

type report struct{ findings []finding }

func (r *report) add(level level, check, message string, remedy ...string) {
	r.findings = append(r.findings, finding{check, level, message, remedy})
}

func (r *report) pass(check, message string, lines ...string) {
	r.add(passed, check, message, lines...)
}
func (r *report) warn(check, message string, remedy ...string) {
	r.add(warning, check, message, remedy...)
}
func (r *report) fail(check, message string, remedy ...string) {
	r.add(failed, check, message, remedy...)
}

func (r *report) count(level level) (n int) {
	for _, each := range r.findings {
		if each.Level == level {
			n++
		}
	}
	return n
}

// print returns cli.ErrFinding if a check failed.
func (r *report) print(w io.Writer, asJSON bool) (err error) {
	well := r.count(failed) == 0
	if asJSON {
		err = cli.PrintJSON(w, struct {
			OK       bool      `json:"ok"`
			Findings []finding `json:"findings"`
		}{well, r.findings})
	} else {
		_, err = io.WriteString(w, r.text())
	}
	if err == nil && !well {
		return cli.ErrFinding
	}
	return err
}

func (r *report) text() string {
	var text strings.Builder
	for _, each := range r.findings {
		fmt.Fprintf(&text, "%-8s %-10s %s\n", each.Level, each.Check, cli.Printable(each.Message))
		for _, line := range each.Remedy {
			fmt.Fprintf(&text, "%22s%s\n", "", cli.Printable(line))
		}
	}
	fmt.Fprintf(&text, "\nFailed: %d. Warnings: %d.\n", r.count(failed), r.count(warning))
	return text.String()
}
