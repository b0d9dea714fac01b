package canonicalizer

import (
	"errors"
	"strconv"
)

// Parse reads {"version": 1|2, "catalogos": {…}} and makes it canonical exactly as PHP does, so
// nearly any scalar is accepted. Other members, catalogues and fields are ignored, and of a repeated
// key the last counts. A missing catalogue is never taken for an empty one.
//
// The error is a [*SyntaxError] or [Problems]. The snapshot does not refer to data.
func Parse(data []byte) (*Snapshot, error) {
	var declared string
	member := func(name string, value []byte) {
		if name == "version" {
			declared = string(value)
		}
	}
	// The version may follow the catalogues, so the usual one is tried first.
	snapshot, err := (&parser{member: member}).parse(data, V2)
	switch {
	case declared == "2" || errors.As(err, new(*SyntaxError)):
		return snapshot, err
	case declared == "1":
		return (&parser{}).parse(data, V1)
	default:
		return nil, Problems{{"version", ErrVersion}}
	}
}

// Strict parses a snapshot that is about to be trusted. It gives the same canonical form as [Parse],
// in the same single pass, but refuses what PHP would silently turn into something else: a missing
// Integer, Amount or Text, a non-number or an overflow where a number belongs, an object for a list.
// Refused rows are not kept, so memory stays within a small multiple of the input.
type Strict struct {
	// Version is the contract to read by. The "version" member is left to Member.
	Version Version
	// Member, if set, gets each top-level member but "catalogos", as raw JSON that points into the input.
	Member func(name string, value []byte)
	// Checks, by field name, judge each canonical value, null included.
	Checks map[string]func(Value) error
}

// Parse reads one snapshot. For bad input the error is a [*SyntaxError] or [Problems].
func (s Strict) Parse(data []byte) (*Snapshot, error) {
	if err := s.Version.validate(); err != nil {
		return nil, err
	}
	return (&parser{strict: true, member: s.Member, checks: s.Checks}).parse(data, s.Version)
}

type parser struct {
	scanner
	strict bool
	member func(name string, value []byte)
	checks map[string]func(Value) error
}

func (p *parser) parse(data []byte, version Version) (*Snapshot, error) {
	p.data = data
	if p.peek() != '{' {
		p.fail("expected a JSON object")
		return nil, p.err
	}
	var lists []*list
	problems := Problems{{"catalogos", ErrMissing}}
	for ok := p.enter('}'); ok; ok = p.more('}') {
		name := p.key()
		if string(name) == "catalogos" {
			lists, problems = p.catalogues(contracts[version])
		} else if value := p.skip(); p.member != nil && p.err == nil {
			p.member(string(name), value)
		}
	}
	if p.peek(); p.pos < len(data) {
		p.fail("more text follows the object")
	}
	switch {
	case p.err != nil:
		return nil, p.err
	case len(problems) > maxProblems:
		return nil, problems[:maxProblems]
	case len(problems) > 0:
		return nil, problems
	}
	return newSnapshot(version, lists), nil
}

func (p *parser) catalogues(tables []*table) ([]*list, Problems) {
	if p.peek() != '{' {
		p.skip()
		return nil, Problems{{"catalogos", ErrNotObject}}
	}
	found := make([]*listParser, len(tables))
	for ok := p.enter('}'); ok; ok = p.more('}') {
		if i := tableIndex(tables, string(p.key())); i >= 0 {
			found[i] = p.catalogue(tables[i])
		} else {
			p.skip()
		}
	}
	var problems Problems
	lists := make([]*list, len(tables))
	for i, l := range found {
		if l == nil {
			problems = append(problems, Problem{"catalogos." + tables[i].Name, ErrMissing})
			continue
		}
		lists[i], problems = l.list, append(problems, l.problems...)
	}
	return lists, problems
}

func tableIndex(tables []*table, name string) int {
	for i, t := range tables {
		if t.Name == name {
			return i
		}
	}
	return -1
}

// A listParser reads the rows of one catalogue.
type listParser struct {
	*parser
	list     *list
	problems Problems
	checks   [maxFields]func(Value) error
	// order is the field last seen at each position of a row. Rows nearly always repeat it, so one
	// comparison replaces scanning the name and looking it up.
	order [maxFields]int
}

func (p *parser) catalogue(t *table) *listParser {
	l := &listParser{parser: p, list: &list{table: t}}
	for i, f := range t.Fields {
		l.checks[i] = p.checks[f.Name]
	}
	switch c := p.peek(); {
	case c == '[':
		for i, ok := 0, p.enter(']'); ok; i, ok = i+1, p.more(']') {
			l.row(i)
		}
	case c == '{' && !p.strict: // to PHP, an object with the keys "0", "1", … is a list
		for i, ok := 0, p.enter('}'); ok; i, ok = i+1, p.more('}') {
			if string(p.key()) != strconv.Itoa(i) {
				l.problems = Problems{{"catalogos." + t.Name, ErrNotList}}
			}
			l.row(i)
		}
	default:
		p.skip()
		l.problems = Problems{{"catalogos." + t.Name, ErrNotList}}
	}
	return l
}

func (l *listParser) row(index int) {
	if len(l.problems) >= maxProblems {
		l.skip()
		return
	}
	var values [maxFields]scalar
	l.unescaped = l.unescaped[:0]
	switch c := l.peek(); {
	case c == '{':
		l.fields(&values)
	case c == '[' && !l.strict: // to PHP, a row that has none of the fields
		l.skip()
	default:
		l.skip()
		l.refuse(index, "", ErrNotObject)
		return
	}
	row := l.list.newRow()
	for i := range l.list.Fields {
		loss, err := row.set(i, &values[i])
		if err == nil && l.strict {
			err = loss
		}
		if err == nil && l.checks[i] != nil {
			err = l.checks[i](row.Value(i))
		}
		if err != nil {
			l.refuse(index, "."+l.list.Fields[i].Name, err)
		}
	}
	if len(l.problems) > 0 {
		l.list.reset()
	}
}

func (l *listParser) fields(values *[maxFields]scalar) {
	for n, ok := 0, l.enter('}'); ok; n, ok = n+1, l.more('}') {
		expected := &l.order[n%maxFields]
		if l.peek(); !l.take(l.list.labels[*expected]) {
			i := l.list.field(string(l.key()))
			if i < 0 {
				l.skip()
				continue
			}
			*expected = i
		}
		l.value(&values[*expected])
	}
}

func (l *listParser) refuse(index int, field string, err error) {
	l.problems = append(l.problems, Problem{"catalogos." + l.list.Name + "." + strconv.Itoa(index) + field, err})
}
