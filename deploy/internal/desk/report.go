package desk

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/espejo-replica/espejo/gateway/client/reservaciones"
	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/portal"
)

const (
	portalOnly reservaciones.Mismatch = "portal_only"
	drifted    reservaciones.Mismatch = "drifted"
)

// kinds gives the order of the summary, and what to do about each.
var kinds = []struct {
	kind   reservaciones.Mismatch
	remedy string
}{
	{reservaciones.Missing, "send them again; `espejo incidents list` shows those that were refused"},
	{reservaciones.Behind, "send them again; for those mastered by Portal, `espejo reservations handover` first"},
	{reservaciones.Different, "the same version with other content: send them again at a higher version"},
	{drifted, "their rows were edited in the portal, as `espejo reservations drift` shows: send them again at a higher version"},
	{reservaciones.Ahead, "the list is old, or the front desk was restored: then follow the manual's procedure, which uses `espejo reservations rewind`"},
	{portalOnly, "the list is old or partial, or the front desk has lost them: enter them there again"},
}

type finding struct {
	Kind      reservaciones.Mismatch `json:"kind"`
	PrivateID int64                  `json:"idReservacionPrivado"`
	Desk      *deskSide              `json:"desk"`
	Portal    *portalState           `json:"portal"`
}

type deskSide struct {
	Version int64  `json:"version"`
	Hash    string `json:"hash"`
}

type portalState struct {
	ID      int64  `json:"idReservacion"`
	Version int64  `json:"version"`
	Hash    string `json:"hash"`
	State   string `json:"estado"`
	Master  string `json:"maestro"`
}

func portalSide(s reservaciones.State) *portalState {
	if s.PortalID == 0 {
		return nil
	}
	return &portalState{ID: s.PortalID, Version: s.Version, Hash: s.Hash, State: s.State, Master: s.Master}
}

type totals struct {
	Checked int `json:"checked"`
	// Rows is false if only versions and hashes were compared.
	Rows     bool                              `json:"rowsCompared"`
	Counts   map[reservaciones.Mismatch]int    `json:"counts"`
	Portal   *portalTotals                     `json:"portalDatabase"` // nil if it was not opened
	Remedies map[reservaciones.Mismatch]string `json:"remedies"`       // for the kinds that were found
}

// advise holds back a resend of what may be in the portal already, where it would make twins.
func (t *totals) advise() {
	t.Remedies = map[reservaciones.Mismatch]string{}
	for _, k := range kinds {
		if t.Counts[k.kind] > 0 {
			t.Remedies[k.kind] = k.remedy
		}
	}
	switch {
	case t.Counts[reservaciones.Missing] == 0:
	case t.Portal == nil:
		t.Remedies[reservaciones.Missing] = "they may be in the portal without a pointer; to find out, run this with the portal's DB_* settings " +
			"and without --partial, or run `espejo reservations link --list FILE --dry-run` there"
	case t.Portal.WithoutPointer > 0:
		t.Remedies[reservaciones.Missing] = fmt.Sprintf("they may be among the %d confirmed in the portal without a pointer, and would then be booked twice; "+
			"pair them with `espejo reservations link --list FILE --dry-run`, where FILE has the front desk's ids, members and dates, "+
			"and check by hand those that it leaves", t.Portal.WithoutPointer)
	}
}

type portalTotals struct {
	Highest        map[string]int64 `json:"highestPointers"`
	WithoutPointer int64            `json:"confirmedWithoutPointer"`
}

// report keeps its findings in a temporary file: they may be as many as the reservations, and a run
// that fails midway must not print half a result.
type report struct {
	json     bool
	totals   totals
	findings int
	file     *os.File
	spool    *bufio.Writer // keeps its first error for Flush
}

func newReport(asJSON bool) (*report, error) {
	file, err := os.CreateTemp("", "espejo-verify-")
	if err != nil {
		return nil, fmt.Errorf("%w: set TMPDIR to a folder that can be written", err)
	}
	_ = os.Remove(file.Name()) // where an open file can be removed, not even a kill leaves it behind
	counts := map[reservaciones.Mismatch]int{}
	for _, k := range kinds {
		counts[k.kind] = 0
	}
	return &report{json: asJSON, totals: totals{Counts: counts}, file: file, spool: bufio.NewWriter(file)}, nil
}

func (r *report) discard() {
	_ = r.file.Close()
	_ = os.Remove(r.file.Name())
}

const findingLine = "%-11s  %10v  %-23s  %s\n"

func (r *report) add(f finding) {
	r.findings++
	r.totals.Counts[f.Kind]++
	if r.json {
		if r.findings > 1 {
			_ = r.spool.WriteByte(',')
		}
		_, _ = r.spool.WriteString("\n")
		_ = json.MarshalWrite(r.spool, f, jsontext.AllowInvalidUTF8(true))
		return
	}
	desk, portal := "-", "-"
	if f.Desk != nil {
		desk = fmt.Sprintf("v%d %.12s", f.Desk.Version, f.Desk.Hash)
	}
	if p := f.Portal; p != nil {
		portal = cli.Printable(fmt.Sprintf("v%d %.12s (portal id %d, %s, master %s)", p.Version, p.Hash, p.ID, p.State, p.Master))
	}
	_, _ = fmt.Fprintf(r.spool, findingLine, f.Kind, f.PrivateID, desk, portal)
}

func (r *report) print(w io.Writer) error {
	if err := r.spool.Flush(); err != nil {
		return err
	}
	if _, err := r.file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	r.totals.advise()
	before, after := "", r.summary()
	if r.json {
		summary, err := json.Marshal(r.totals, json.Deterministic(true))
		if err != nil {
			return err
		}
		before, after = fmt.Sprintf(`{"summary":%s,"findings":[`, summary), "\n]}\n"
	} else if r.findings > 0 {
		before, after = fmt.Sprintf(findingLine, "FINDING", "ID", "FRONT DESK", "PORTAL"), "\n"+after
	}
	_, err := io.Copy(w, io.MultiReader(strings.NewReader(before), r.file, strings.NewReader(after)))
	return err
}

func (r *report) summary() string {
	var text strings.Builder
	counts := r.totals.Counts
	fmt.Fprintf(&text, "%d checked, %d equal.\n", r.totals.Checked, r.totals.Checked-r.findings+counts[portalOnly])
	if !r.totals.Rows {
		text.WriteString("Only versions and hashes were compared. On the portal host, this command compares the rows too.\n")
	}
	for _, k := range kinds {
		if counts[k.kind] > 0 {
			fmt.Fprintf(&text, "%d %s: %s.\n", counts[k.kind], k.kind, r.totals.Remedies[k.kind])
		}
	}
	seen := r.totals.Portal
	if seen == nil {
		return text.String()
	}
	if seen.WithoutPointer > 0 {
		fmt.Fprintf(&text, "%d confirmed in the portal have no pointer, so no list can check them.\n", seen.WithoutPointer)
	}
	text.WriteString("Highest pointers in the portal:\n")
	for _, p := range portal.PointerColumns {
		fmt.Fprintf(&text, "  %-37s  %d\n", p.Name, seen.Highest[p.Name])
	}
	return text.String()
}
