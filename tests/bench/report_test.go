package main

import (
	"encoding/xml"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestThePageHasAPlaceForEverySection(t *testing.T) {
	page, err := os.ReadFile("../../" + pageFile)
	require.NoError(t, err)
	for _, s := range sections {
		_, err := fill(string(page), s.name, "")
		assert.NoError(t, err)
	}
}

func TestFillReplacesOnlyItsOwnPlace(t *testing.T) {
	const page = "one\n<!-- bench:a -->\nold\n<!-- /bench:a -->\ntwo\n<!-- bench:b -->\nkept\n<!-- /bench:b -->\n"
	r := report{tables: []table{{{"Workload", "req/s"}, {code("sale"), whole(12345.6)}}}, footnote: "today"}

	filled, err := fill(page, "a", r.markdown())

	require.NoError(t, err)
	assert.Equal(t, "one\n<!-- bench:a -->\n| Workload | req/s |\n|---|--:|\n| `sale` | 12,346 |\n\n<sub>today</sub>\n"+
		"<!-- /bench:a -->\ntwo\n<!-- bench:b -->\nkept\n<!-- /bench:b -->\n", filled)
	_, err = fill(page, "c", "new")
	assert.ErrorContains(t, err, "<!-- bench:c -->")
}

func TestBarsAreDrawnToScale(t *testing.T) {
	var svg struct {
		Rects []struct {
			Width string `xml:"width,attr"`
		} `xml:"rect"`
	}
	require.NoError(t, xml.Unmarshal([]byte(chart([]bar{{"faster", 100, 1000}, {"slower", 40, 20}})), &svg))

	var widths []string
	for _, rect := range svg.Rects {
		widths = append(widths, rect.Width)
	}
	assert.Equal(t, []string{"100%", "43.0", "430.0", "430.0", "215.0"}, widths)
}
