package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/espejo-replica/espejo/canonicalizer"
)

func printHashes(out io.Writer, snapshots []*canonicalizer.Snapshot, asJSON bool) (bool, error) {
	s := snapshots[0]
	result := struct {
		Hash   string            `json:"hash"`
		Hashes map[string]string `json:"hashesPorCatalogo"`
		Counts map[string]int    `json:"conteos"`
	}{s.Hash(), s.Hashes(), map[string]int{}}
	lines := []string{result.Hash}
	for _, c := range s.Version().Catalogues() {
		result.Counts[c.Name] = s.Len(c.Name)
		lines = append(lines, fmt.Sprintf("%s  %s (%d)", result.Hashes[c.Name], c.Name, s.Len(c.Name)))
	}
	if asJSON {
		return false, printJSON(out, result)
	}
	_, err := fmt.Fprintln(out, strings.Join(lines, "\n"))
	return false, err
}

// printCanonical adds no line break, so that sha256sum of its output is the hash.
func printCanonical(out io.Writer, snapshots []*canonicalizer.Snapshot, _ bool) (bool, error) {
	_, err := out.Write(snapshots[0].JSON())
	return false, err
}

type difference struct {
	Catalogue string             `json:"catalogo"`
	Key       canonicalizer.Key  `json:"llave"`
	Before    *canonicalizer.Row `json:"antes"`
	After     *canonicalizer.Row `json:"despues"`
}

func printDiff(out io.Writer, snapshots []*canonicalizer.Snapshot, asJSON bool) (bool, error) {
	changes, err := canonicalizer.Diff(snapshots[0], snapshots[1])
	if err != nil {
		return false, err
	}
	if asJSON {
		differences := make([]difference, len(changes))
		for i, c := range changes {
			differences[i] = difference{c.Catalogue, c.Key(), c.Before, c.After}
		}
		return len(changes) > 0, printJSON(out, differences)
	}
	fields := map[string][]canonicalizer.Field{}
	for _, c := range snapshots[0].Version().Catalogues() {
		fields[c.Name] = c.Fields
	}
	for _, c := range changes {
		printChange(out, c, fields[c.Catalogue])
	}
	return len(changes) > 0, nil
}

func printChange(out io.Writer, c canonicalizer.Change, fields []canonicalizer.Field) {
	switch {
	case c.Before == nil:
		fmt.Fprintln(out, "+", c.Catalogue, printable(c.After.String()))
	case c.After == nil:
		fmt.Fprintln(out, "-", c.Catalogue, printable(c.Before.String()))
	default:
		fmt.Fprintln(out, "~", c.Catalogue, printable(c.Key().String()))
		for i, f := range fields {
			if before, after := c.Before.Value(i), c.After.Value(i); before != after {
				fmt.Fprintf(out, "    %s: %s -> %s\n", f.Name, literal(before), literal(after))
			}
		}
	}
}

func literal(v canonicalizer.Value) string {
	switch value, _ := v.Value(); value.(type) {
	case nil:
		return "null"
	case string:
		return strconv.Quote(v.String())
	default:
		return v.String()
	}
}

// printable spells out the characters that would be invisible in a terminal, or would command it.
func printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if strconv.IsPrint(r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, `\u%04x`, r)
		}
	}
	return out.String()
}

func printJSON(out io.Writer, value interface{}) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
