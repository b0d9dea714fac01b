package mirror

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/espejo-replica/espejo/catalogos/internal/history"
	"github.com/espejo-replica/espejo/catalogos/internal/snapshot"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/judge"
	"github.com/espejo-replica/espejo/internal/portal"
)

// JudgeApply plans the snapshot that PHP applied against the rows that it left, and expects nothing to do.
func JudgeApply(c judge.Case, hotels []string) ([]judge.Finding, error) {
	sent, err := snapshot.Rules{Limits: func() portal.Limits { return c.Limits }, Hotels: hotels}.Read(c.Body, c.At.Year())
	if err != nil || !c.Accepted() {
		return c.Refusing(cmp.Or[error](err, judge.ErrRefused))
	}
	reply := httpx.OK("", "", receipt{})
	reply.Applied = new(true)
	findings := judge.Shape(c, reply)
	s, err := readWindow(c.Tx, c.At, sent.FromYear, false)
	switch {
	case err != nil:
		return findings, err
	case s.hash != sent.Hash && (slices.Contains(s.history, sent.Hash) || s.sealedSince(c.At)):
		return findings, judge.ErrOvertaken
	case s.hash != sent.Hash:
		findings = append(findings, judge.InRows("catalogoReplicacionEstadoHash")...)
	}
	work, err := planFor(c.Tx, sent)
	if err != nil {
		return findings, err
	}
	for _, d := range work.differences(maxDifferences) {
		fields := []string{"a row of " + d.Catalogue + " (" + string(d.Action) + ")"}
		if _, changed := d.Fields(); d.Action == history.Update {
			fields = nil
			for _, field := range changed {
				fields = append(fields, d.Catalogue+"."+field.Name)
			}
		}
		findings = append(findings, judge.Of(fmt.Sprint("first in ", d.Key), judge.InRows(fields...))...)
	}
	return findings, nil
}

func (s seal) sealedSince(at time.Time) bool { return !s.appliedAt.Before(at.Truncate(time.Second)) }

// JudgeState compares PHP's answer to estado with Espejo's.
func JudgeState(c judge.Case) ([]judge.Finding, error) {
	own := c.Tx.Migrator().HasTable(ownSeal{}) // only after an earlier cut-over
	s, err := readWindow(c.Tx, c.At, c.At.Year(), own)
	if err == nil {
		s, err = readWindow(c.Tx, c.At, s.fromYear, own)
	}
	switch {
	case err != nil:
		return nil, err
	case !c.Accepted(), s.sealedSince(c.At) && s.hash != judge.Text(c.Reply, "hash"):
		return nil, judge.ErrOvertaken
	}
	ours, err := json.Marshal(s.reply())
	return judge.Comparison{Values: true, Ignored: []string{"aplicadoEn"}}.Compare("", c.Reply, ours), err
}
