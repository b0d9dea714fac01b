package history

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/espejo-replica/espejo/canonicalizer"
	"github.com/espejo-replica/espejo/catalogos/internal/snapshot"
	"github.com/espejo-replica/espejo/internal/database"
)

// An Entry is one row that an apply wrote.
type Entry struct {
	Apply
	Difference
}

// A Filter chooses entries. Its zero value takes all.
type Filter struct {
	Catalogue string
	// IDs has, by the name of a header's id field, the id that a row's key must have.
	IDs          map[string]int
	Since, Until time.Time // Until is the first instant left out
	Limit        int
}

// List gives the entries newest first, with their times in zone. more tells that the limit left some out.
func List(ctx context.Context, db *database.DB, filter Filter, zone *time.Location) (entries []Entry, more bool, err error) {
	for before := int64(math.MaxInt64); ; {
		records, err := filter.page(db.Read(ctx), before)
		if err != nil {
			return nil, false, fmt.Errorf("read the history: %w", err)
		}
		for _, r := range records {
			if entries, err = r.appendEntries(entries, filter, zone); err != nil {
				return nil, false, fmt.Errorf("read record %d of the history: %w", r.ID, err)
			}
			if filter.Limit > 0 && len(entries) > filter.Limit {
				return entries[:filter.Limit], true, nil
			}
			before = r.ID
		}
		if len(records) < statementPacks {
			return entries, false, nil
		}
	}
}

func (f Filter) page(db *database.Tx, before int64) (records []record, err error) {
	query := db.Where("id < ?", before).Where(&record{Catalogue: f.Catalogue})
	if !f.Since.IsZero() {
		query = query.Where("fecha >= ?", f.Since.UnixMicro())
	}
	if !f.Until.IsZero() {
		query = query.Where("fecha < ?", f.Until.UnixMicro())
	}
	err = query.Order("id DESC").Limit(statementPacks).Find(&records).Error
	return records, err
}

func (f Filter) admits(t *snapshot.Table, row []string) bool {
	for field, id := range f.IDs {
		if i := t.Index(field); i < 0 || i >= len(row) || row[i] != strconv.Itoa(id) {
			return false
		}
	}
	return true
}

func (r record) appendEntries(entries []Entry, filter Filter, zone *time.Location) ([]Entry, error) {
	var pairs [][2][]string
	if err := json.Unmarshal([]byte(r.Changes), &pairs); err != nil {
		return nil, err
	}
	t, apply := snapshot.Named(r.Catalogue), Apply{time.UnixMicro(r.At).Truncate(time.Second).In(zone), r.Origin, r.Operator, r.Hash}
	for _, pair := range pairs {
		if t == nil || pair[0] == nil && pair[1] == nil {
			return nil, fmt.Errorf("it has no row of a known list (%q)", r.Catalogue)
		}
		if !filter.admits(t, pair[0]) && !filter.admits(t, pair[1]) {
			continue
		}
		var rows [2]*canonicalizer.Row
		for side, texts := range pair {
			var err error
			if rows[side], err = rowOf(t, texts); err != nil {
				return nil, err
			}
		}
		entries = append(entries, Entry{apply, Differ(r.Action, canonicalizer.Change{Catalogue: t.Name, Before: rows[0], After: rows[1]})})
	}
	return entries, nil
}

// rowOf gives nil for no texts.
func rowOf(t *snapshot.Table, texts []string) (row *canonicalizer.Row, err error) {
	builder, err := canonicalizer.NewBuilder(canonicalizer.V2)
	if err == nil && texts != nil {
		if err = addRow(builder, t.Name, texts); err == nil {
			row = &builder.Snapshot().Rows(t.Name)[0]
		}
	}
	return row, err
}
