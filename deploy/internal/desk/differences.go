package desk

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/espejo-replica/espejo/canonicalizer"
	"github.com/espejo-replica/espejo/gateway/client/catalogos"
	"github.com/espejo-replica/espejo/internal/cli"
)

var actionNames = map[string]string{"insertar": "insert", "actualizar": "update", "apagar": "switch off", "borrar": "delete"}

func printComparison(command *cobra.Command, comparison catalogos.Comparison, asJSON bool, ifEqual, ifNot string) error {
	if asJSON {
		return cli.PrintJSON(command.OutOrStdout(), comparison)
	}
	total := comparison.Summary.Total()
	if total == 0 {
		command.Println(ifEqual)
		return nil
	}
	table := [][]string{{"ACTION", "CATALOGUE", "KEY", "FIELD", "PORTAL", "SOURCE"}}
	for _, difference := range comparison.Differences {
		lines, err := sideBySide(difference)
		if err != nil {
			return fmt.Errorf("read the portal's differences: %w", err)
		}
		table = append(table, lines...)
	}
	if err := cli.PrintTable(command.OutOrStdout(), table); err != nil {
		return err
	}
	if listed := len(comparison.Differences); listed < total {
		command.Printf("… and %d more rows.\n", total-listed)
	}
	s := comparison.Summary
	command.Printf("\n%d to insert, %d to update, %d to switch off, %d to delete. %s\n", s.Inserted, s.Updated, s.Retired, s.Deleted, ifNot)
	return nil
}

// canonicalRow is a row by field; nil where the row does not exist.
type canonicalRow map[string]jsontext.Value

func (r canonicalRow) cell(field string) string {
	var text string
	switch value := r[field]; {
	case r == nil:
		return "(no row)"
	case value.Kind() == '"' && json.Unmarshal(value, &text) == nil:
		return text
	default:
		return string(value)
	}
}

// sideBySide gives one line for each field that differs; only the first names the row.
func sideBySide(d catalogos.Difference) (lines [][]string, err error) {
	catalogues := canonicalizer.V2.Catalogues()
	at := slices.IndexFunc(catalogues, func(c canonicalizer.Catalogue) bool { return c.Name == d.Catalogue })
	if at < 0 {
		return nil, fmt.Errorf("unknown catalogue %q", d.Catalogue)
	}
	var key, before, after canonicalRow
	if err := cmp.Or(json.Unmarshal(d.Key, &key), json.Unmarshal(d.Before, &before), json.Unmarshal(d.After, &after)); err != nil {
		return nil, err
	}
	var keyParts []string
	for _, field := range catalogues[at].Fields {
		if field.Key {
			keyParts = append(keyParts, key.cell(field.Name))
		} else if was, is := before.cell(field.Name), after.cell(field.Name); string(before[field.Name]) != string(after[field.Name]) {
			lines = append(lines, []string{"", "", "", field.Name, was, is})
		}
	}
	if len(lines) > 0 {
		copy(lines[0], []string{actionNames[d.Action], d.Catalogue, strings.Join(keyParts, " / ")})
	}
	return lines, nil
}
