package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// A report is what a section found.
type report struct {
	tables   []table
	chart    string // SVG, from one section only
	footnote string
}

// A table's first row is its header, and its first column a label.
type table [][]string

func (t *table) add(cells ...string) { *t = append(*t, cells) }

func (r report) markdown() string {
	var text strings.Builder
	for _, t := range r.tables {
		for i, cells := range t {
			fmt.Fprintf(&text, "| %s |\n", strings.Join(cells, " | "))
			if i == 0 {
				fmt.Fprintf(&text, "|---|%s\n", strings.Repeat("--:|", len(cells)-1))
			}
		}
		text.WriteString("\n")
	}
	return text.String() + "<sub>" + r.footnote + "</sub>\n"
}

func (r report) write(section string) error {
	page, err := os.ReadFile(pageFile)
	if err != nil {
		return err
	}
	text := r.markdown()
	if r.chart != "" {
		text = "![Requests a second, Espejo beside Laravel](performance.svg)\n\n" + text
		if err := os.WriteFile(chartFile, []byte(r.chart), 0o644); err != nil {
			return err
		}
	}
	filled, err := fill(string(page), section, text)
	if err != nil {
		return err
	}
	return os.WriteFile(pageFile, []byte(filled), 0o644)
}

// fill replaces what stands between a section's two marks.
func fill(page, section, text string) (string, error) {
	start, end := "<!-- bench:"+section+" -->", "<!-- /bench:"+section+" -->"
	before, rest, _ := strings.Cut(page, start)
	_, after, found := strings.Cut(rest, end)
	if !found {
		return "", fmt.Errorf("%s lacks the lines %s and %s", pageFile, start, end)
	}
	return before + start + "\n" + text + end + after, nil
}

func code(name string) string { return "`" + name + "`" }

func whole(n float64) string { return message.NewPrinter(language.English).Sprintf("%.0f", n) }

func tenths(n float64) string { return fmt.Sprintf("%.1f", n) }

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

func millis(d time.Duration) string { return fmt.Sprintf("%.2f", 1000*d.Seconds()) }

func mebibytes(bytes uint64) string { return tenths(float64(bytes) / (1 << 20)) }
