package canonicalizer

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
)

// A Snapshot is every catalogue of one contract, in canonical form and order. It never changes, and
// is safe for concurrent use.
type Snapshot struct {
	version Version
	rows    [][]Row // in the contract's order
}

func newSnapshot(version Version, lists []*list) *Snapshot {
	s := &Snapshot{version, make([][]Row, len(lists))}
	for i, l := range lists {
		s.rows[i] = l.sorted()
	}
	return s
}

// Version returns the snapshot's contract.
func (s *Snapshot) Version() Version { return s.version }

// Hash returns the global hash: the SHA-256 of [Snapshot.JSON], in lower-case hex.
func (s *Snapshot) Hash() string {
	sum := sha256.New()
	newEncoder(sum).snapshot(s)
	return hex.EncodeToString(sum.Sum(nil))
}

// Hashes returns the hash of each catalogue's list, by the catalogue's name.
func (s *Snapshot) Hashes() map[string]string {
	sum := sha256.New()
	e := newEncoder(sum)
	hashes := make(map[string]string, len(s.rows))
	for i, t := range contracts[s.version] {
		sum.Reset()
		e.rows(s.rows[i])
		hashes[t.Name] = hex.EncodeToString(sum.Sum(nil))
	}
	return hashes
}

// JSON returns the canonical JSON: the value of a snapshot's "catalogos" member.
func (s *Snapshot) JSON() []byte {
	var out bytes.Buffer
	newEncoder(&out).snapshot(s)
	return out.Bytes()
}

// Len counts the rows of the named catalogue.
func (s *Snapshot) Len(catalogue string) int { return len(s.find(catalogue)) }

// Rows returns the named catalogue's rows, sorted by key. A name outside the contract has none.
func (s *Snapshot) Rows(catalogue string) []Row { return append([]Row(nil), s.find(catalogue)...) }

func (s *Snapshot) find(catalogue string) []Row {
	if i := tableIndex(contracts[s.version], catalogue); i >= 0 {
		return s.rows[i]
	}
	return nil
}

// Filter returns a snapshot of the rows for which keep is true.
func (s *Snapshot) Filter(keep func(Row) bool) *Snapshot {
	kept := &Snapshot{s.version, make([][]Row, len(s.rows))}
	for i, rows := range s.rows {
		kept.rows[i] = make([]Row, 0, len(rows))
		for _, row := range rows {
			if keep(row) {
				kept.rows[i] = append(kept.rows[i], row)
			}
		}
	}
	return kept
}

// Since returns the snapshot without the prices whose year is null or before the given one.
func (s *Snapshot) Since(year int) *Snapshot {
	return s.Filter(func(r Row) bool {
		i := r.list.year
		return i < 0 || !r.isNull(i) && r.integer(i) >= int64(year)
	})
}
