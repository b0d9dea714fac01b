package inbound

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/judge"
	"github.com/espejo-replica/espejo/reservaciones/internal/history"
	"github.com/espejo-replica/espejo/reservaciones/internal/payload"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

// JudgeSnapshot tells where Espejo would have done otherwise with an entrante. It applies the snapshot
// to the rows that PHP left, with no shortcut for its version or hash, and expects nothing to change.
func JudgeSnapshot(c judge.Case) ([]judge.Finding, error) {
	var sent snapshot
	findings, err := judgeSnapshot(c, &sent)
	return judge.FirstIn("idReservacionPrivado", sent.Pointer, findings), err
}

func judgeSnapshot(c judge.Case, sent *snapshot) ([]judge.Finding, error) {
	if err := payload.Read(c.Body, &snapshotShape, sent, c.Limits, c.At.Location()); err != nil {
		return c.Refusing(err)
	}
	member, err := store.FindMember(c.Tx, sent.MemberNumber)
	if errors.Is(err, store.ErrNotFound) {
		return c.Refusing(errUnknownMember)
	} else if err != nil {
		return nil, err
	}
	stored, err := loadByPointer(c.Tx, sent.Pointer)
	switch {
	case err != nil:
		return nil, err
	case !c.Accepted() && stored.Version >= sent.Version:
		return c.Refusing(errObsolete)
	case stored.Version > sent.Version:
		return nil, judge.ErrOvertaken
	}
	applying := change{sent: sent, now: c.At, found: found{memberID: member.ID, stored: stored.Header}}
	if err := applying.cataloguesKnown(c.Tx); err != nil || !c.Accepted() {
		return c.Refusing(cmp.Or[error](err, judge.ErrRefused))
	}
	findings := judge.Shape(c, written(stored.ID))
	if stored.ID == 0 {
		return append(findings, judge.InRows("idReservacionPrivado")...), nil
	}
	wanted := *applying.sealed(stored.Rooms)
	fields := history.Diff(&stored, &wanted).Fields()
	if wanted.Hash != stored.Hash {
		fields = append(fields, "reservacionHashReplica")
	}
	unwritten, err := c.Unwritten(stored.ID)
	return slices.Concat(findings, judge.InRows(fields...), unwritten), err
}

// loadByPointer gives a reservation with no id if there is none.
func loadByPointer(tx *database.Tx, pointer store.Pointer) (store.Reservation, error) {
	found, err := store.LoadByPointer(tx, pointer)
	if len(found) == 0 {
		return store.Reservation{}, err
	}
	return found[0], err
}

// JudgeStates compares PHP's answer to estado with Espejo's, item by item.
func JudgeStates(c judge.Case) (findings []judge.Finding, err error) {
	pointers, err := parseIDs(c.Request.URL.RawQuery)
	if err != nil || !c.Accepted() {
		return c.Refusing(cmp.Or[error](err, judge.ErrRefused))
	}
	states, err := readStates(c.Tx, "reservacionHashReplica", pointers)
	if err != nil {
		return nil, err
	}
	findings = judge.Shape(c, httpx.OK("", "", jsontext.Value(appendStates(nil, nil))))
	theirs := map[string]jsontext.Value{}
	for _, item := range c.Items() {
		theirs[judge.Text(item, "idReservacionPrivado")] = item
	}
	for _, s := range states {
		pointer := strconv.Itoa(s.Pointer)
		item := theirs[pointer]
		if delete(theirs, pointer); s.movedOnFrom(item, c.At) {
			err = judge.ErrOvertaken
			continue
		}
		differences := judge.Comparison{Values: true}.Compare("data", slices.Concat([]byte(`{"items":[`), item, []byte("]}")), appendStates(nil, []state{s}))
		findings = append(findings, judge.FirstIn("idReservacionPrivado", s.Pointer, differences)...)
	}
	if len(theirs) > 0 {
		findings = append(findings, judge.Finding{
			Kind: judge.Reply, Detail: "PHP's reply has an item whose idReservacionPrivado Espejo would not list", Remedy: []string{"compare that reply with rsv_reservacion"},
		})
	}
	return findings, err
}

// movedOnFrom tells whether a snapshot or a verdict may have changed the row since PHP answered with item, or with none.
func (s state) movedOnFrom(item jsontext.Value, asked time.Time) bool {
	if item == nil {
		return s.Version == 0 || s.AppliedAt >= asked.Format(time.DateTime)
	}
	version, _ := strconv.Atoi(judge.Text(item, "reservacionVersionReplica"))
	return s.Version > version
}
