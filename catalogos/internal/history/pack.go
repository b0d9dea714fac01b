package history

import (
	"iter"

	"github.com/go-json-experiment/json/jsontext"
	"gorm.io/gorm"

	"github.com/espejo-replica/espejo/canonicalizer"
	"github.com/espejo-replica/espejo/catalogos/internal/snapshot"
)

// Rows are stored in packs: JSON arrays of rows, each an array of its values as text. Without the fields' names a
// catalogue takes a fifth of its size, and a statement of packs stays far below any max_allowed_packet.
const (
	packItems      = 200
	packBytes      = 16 << 10
	statementPacks = 24
)

// packs cuts items into JSON arrays. A pack is valid only until the next.
func packs[T any](items []T, appendItem func([]byte, T) []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		pack, count := []byte{'['}, 0
		for i, item := range items {
			pack = append(appendItem(pack, item), ',')
			if count++; count < packItems && len(pack) < packBytes && i < len(items)-1 {
				continue
			}
			if pack[len(pack)-1] = ']'; !yield(pack) {
				return
			}
			pack, count = pack[:1], 0
		}
	}
}

// appendRow writes null as "", which the canonical form reads back as null wherever null may stand.
func appendRow(out []byte, t *snapshot.Table, row *canonicalizer.Row) []byte {
	if row == nil {
		return append(out, "null"...)
	}
	separator := byte('[')
	for i := range t.Fields {
		out, _ = jsontext.AppendQuote(append(out, separator), row.Value(i).String()) // canonical text is valid UTF-8
		separator = ','
	}
	return append(out, ']')
}

func addRow(builder *canonicalizer.Builder, catalogue string, texts []string) error {
	values := make([]any, len(texts))
	for i, text := range texts {
		values[i] = text
	}
	return builder.Add(catalogue, values...)
}

// A batch inserts records a statement at a time, so that a large catalogue is never held twice.
type batch[T any] struct {
	into    *gorm.DB
	records []T
	err     error
}

func (b *batch[T]) add(record T) {
	if b.records = append(b.records, record); len(b.records) == statementPacks {
		_ = b.flush() // the last flush tells
	}
}

func (b *batch[T]) flush() error {
	if b.err == nil && len(b.records) > 0 {
		b.err = b.into.Session(&gorm.Session{}).Create(&b.records).Error
	}
	b.records = nil
	return b.err
}
