package snapshot

import (
	"bytes"
	"crypto/rand"
	"errors"
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/espejo-replica/espejo/canonicalizer"
	"github.com/espejo-replica/espejo/internal/httpx"
	"github.com/espejo-replica/espejo/internal/portal"
)

const (
	cataloguesName = `"catalogos"`
	// largestKept bounds the memory that a Memo holds on to.
	largestKept = 1 << 20
)

// standIn is a member's name that no sender can know.
var standIn = rand.Text()

// A Memo gives what its Rules give. Nearly every body repeats the last one's catalogos byte for byte under a new
// envelope, and the same bytes, window, hash and columns must pass the same checks. So only the envelope is read again.
type Memo struct {
	Rules Rules
	last  atomic.Pointer[passed]
}

// passed is a catalogos member as it was written, name included, and what it was found good with.
type passed struct {
	text   []byte
	limits portal.Limits
	*Snapshot
}

// Read is Rules.Read.
func (m *Memo) Read(body []byte, year int) (*Snapshot, error) {
	last, limits := m.last.Load(), m.Rules.Limits()
	if last != nil && last.FromYear >= year && reflect.DeepEqual(last.limits, limits) {
		if sent, repeated := last.repeatedIn(body); repeated {
			return sent, nil
		}
	}
	sent, err := m.Rules.read(body, limits, year)
	if err == nil && len(body) <= largestKept {
		next := &passed{limits: limits, Snapshot: sent}
		if last != nil && last.Hash == sent.Hash { // catalogues that change each time are not worth the copy
			next.text = cataloguesOf(body)
		}
		m.last.Store(next)
	}
	return sent, err
}

// repeatedIn parses the body with a stand-in for the known text. If that turns out to be a member of the
// outermost object, and there is no other catalogos, the text stood just where it did before.
func (p *passed) repeatedIn(body []byte) (*Snapshot, bool) {
	start := bytes.Index(body, []byte(cataloguesName)) // a search for the whole text would cost more than parsing it
	if p.text == nil || start < 0 || !bytes.HasPrefix(body[start:], p.text) {
		return nil, false
	}
	before, after := body[:start], body[start+len(p.text):]
	var (
		members envelope
		inPlace bool
		bad     httpx.FieldErrors
	)
	_, err := canonicalizer.Strict{Version: canonicalizer.V2, Member: func(name string, value []byte) {
		inPlace = inPlace || name == standIn
		members.keep(name, value)
	}}.Parse(slices.Concat(before, []byte(`"`+standIn+`":{}`), after))
	problems, _ := errors.AsType[canonicalizer.Problems](err)
	if !inPlace || len(problems) != 1 || problems[0] != (canonicalizer.Problem{Path: "catalogos", Err: canonicalizer.ErrMissing}) {
		return nil, false
	}
	sent := &Snapshot{Catalogues: p.Catalogues}
	members.read(sent, &bad)
	return sent, len(bad) == 0 && sent.Hash == p.Hash && sent.FromYear == p.FromYear
}

// cataloguesOf copies the member catalogos out of a good body. It gives nil if any name is repeated.
func cataloguesOf(body []byte) (text []byte) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(body))
	for _, err := decoder.ReadToken(); err == nil; {
		if decoder.PeekKind() == '}' {
			return text
		}
		name, _ := decoder.ReadValue() // an error comes again below
		start, wanted := decoder.InputOffset()-int64(len(name)), string(name) == cataloguesName
		if _, err = decoder.ReadValue(); wanted {
			text = bytes.Clone(body[start:decoder.InputOffset()])
		}
	}
	return nil
}
