package main

import (
	"fmt"
	"strings"
)

// A bar is a workload's two rates.
type bar struct {
	workload        string
	laravel, espejo float64
}

// chart draws each workload to its own scale, since their rates lie a hundredfold apart.
func chart(bars []bar) string {
	const (
		width, top, rowHeight = 760, 64, 46
		left, longest         = 150, 430
		grey, blue            = "#9aa3ad", "#1f66c1"
	)
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" font-family="sans-serif" font-size="13" fill="#1f2328">
<rect width="100%%" height="100%%" fill="#fff"/>
<text x="16" y="26" font-size="16" font-weight="bold">Requests a second, on one machine and one MariaDB</text>
<text x="16" y="46" fill="#59636e">Longer is faster. Each workload has its own scale.</text>
`, width, top+rowHeight*len(bars))
	for i, b := range bars {
		y, scale := top+i*rowHeight, longest/max(b.laravel, b.espejo)
		draw := func(y int, rate float64, colour, label string) {
			fmt.Fprintf(&svg, `<rect x="%d" y="%d" width="%.1f" height="15" fill="%s"/><text x="%.1f" y="%d">%s</text>`+"\n",
				left, y, rate*scale, colour, left+rate*scale+6, y+12, label)
		}
		fmt.Fprintf(&svg, `<text x="%d" y="%d" text-anchor="end">%s</text>`+"\n", left-10, y+20, b.workload)
		draw(y, b.laravel, grey, "Laravel "+whole(b.laravel))
		draw(y+17, b.espejo, blue, fmt.Sprintf(`Espejo %s <tspan font-weight="bold">(%s ×)</tspan>`, whole(b.espejo), tenths(b.espejo/b.laravel)))
	}
	return svg.String() + "</svg>\n"
}
