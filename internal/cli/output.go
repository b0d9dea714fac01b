package cli

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
)

// WithJSON gives a command the flag --json, which WantsJSON reads.
func WithJSON(command *cobra.Command) *cobra.Command {
	command.Flags().Bool("json", false, "print JSON")
	return command
}

func WantsJSON(command *cobra.Command) bool {
	wanted, _ := command.Flags().GetBool("json") // false without the flag
	return wanted
}

// PrintJSON writes the result of a command that was given --json.
func PrintJSON[T any](w io.Writer, result T) error {
	text, err := json.Marshal(result, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s\n", text)
	return err
}

// PrintList writes items as JSON if that was asked for, and else as a table. If there are no items, it says none.
func PrintList[T any](command *cobra.Command, items []T, none string, header []string, row func(T) []string) error {
	if WantsJSON(command) {
		return PrintJSON(command.OutOrStdout(), items)
	}
	if len(items) == 0 && none != "" {
		command.Println(none)
		return nil
	}
	rows := [][]string{header}
	for _, item := range items {
		rows = append(rows, row(item))
	}
	return PrintTable(command.OutOrStdout(), rows)
}

// PrintTable writes rows in aligned columns; the first row is the header.
func PrintTable(w io.Writer, rows [][]string) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = Printable(cell)
		}
		if _, err := fmt.Fprintln(table, strings.Join(cells, "\t")); err != nil {
			return err
		}
	}
	return table.Flush()
}

// Printable quotes text that holds control characters, so that it cannot drive a terminal.
func Printable(text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return strconv.Quote(text)
	}
	return text
}
