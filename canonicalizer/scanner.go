package canonicalizer

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// maxDepth is the nesting that PHP's json_decode admits.
const maxDepth = 511

// A scanner reads JSON in place. Its first error sticks and moves it to the end of the input, so
// every loop ends by itself and callers look at err once.
type scanner struct {
	data      []byte
	pos       int
	depth     int
	unescaped []byte // holds the strings that had escapes
	err       error
}

// plain marks the bytes that stand for themselves in a JSON string.
var plain = func() (table [256]bool) {
	for c := ' '; c < utf8.RuneSelf; c++ {
		table[c] = c != '"' && c != '\\'
	}
	return table
}()

func (s *scanner) fail(reason string) {
	if s.err == nil {
		if s.pos >= len(s.data) {
			reason = "the text ends too soon: " + reason
		}
		before := s.data[:s.pos]
		s.err = &SyntaxError{
			Line:   1 + bytes.Count(before, []byte{'\n'}),
			Column: 1 + utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:]),
			Reason: reason,
		}
	}
	s.pos = len(s.data)
}

// peek steps over white space and returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	for ; s.pos < len(s.data); s.pos++ {
		if c := s.data[s.pos]; c > ' ' || c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return c
		}
	}
	return 0
}

// take steps over text if it comes next.
func (s *scanner) take(text string) bool {
	if rest := s.data[s.pos:]; len(rest) < len(text) || string(rest[:len(text)]) != text {
		return false
	}
	s.pos += len(text)
	return true
}

// enter steps into the object or list that peek found, and reports whether it has a first element.
func (s *scanner) enter(closer byte) bool {
	if s.depth++; s.depth > maxDepth {
		s.fail("nested more than 511 deep")
		return false
	}
	s.pos++
	return s.peek() != closer || s.more(closer)
}

// more steps over what follows an element, and reports whether another one comes.
func (s *scanner) more(closer byte) bool {
	switch s.peek() {
	case ',':
		s.pos++
		return true
	case closer:
		s.pos++
		s.depth--
	default:
		s.fail("expected , or " + string(rune(closer)))
	}
	return false
}

// key reads a member's name and its colon.
func (s *scanner) key() []byte {
	if s.peek() != '"' {
		s.fail("expected a name in double quotes")
		return nil
	}
	name := s.text()
	if s.peek() != ':' {
		s.fail("expected :")
		return nil
	}
	s.pos++
	return name
}

// value reads any value. An object or a list is checked and skipped.
func (s *scanner) value(v *scalar) {
	switch c := s.peek(); {
	case c == '"':
		v.is, v.text = phpString, s.text()
	case c-'0' <= 9 || c == '-':
		s.number(v)
	case c == '{':
		for ok := s.enter('}'); ok; ok = s.more('}') {
			s.key()
			s.value(v)
		}
		v.is = phpArray
	case c == '[':
		for ok := s.enter(']'); ok; ok = s.more(']') {
			s.value(v)
		}
		v.is = phpArray
	case s.take("null"):
		v.is = phpNull
	case s.take("true"):
		v.is, v.integer = phpBool, 1
	case s.take("false"):
		v.is, v.integer = phpBool, 0
	default:
		s.fail("expected a value")
	}
}

// skip reads a value and returns it as it was written.
func (s *scanner) skip() []byte {
	s.peek()
	start := s.pos
	s.value(new(scalar))
	return s.data[start:s.pos:s.pos]
}

func (s *scanner) number(v *scalar) {
	if n := v.setPlainNumber(s.data[s.pos:]); n > 0 {
		s.pos += n
		return
	}
	data, first := s.data, skipSign(s.data, s.pos)
	end := skipDigits(data, first)
	valid := end == first+1 || end > first && data[first] != '0'
	if end < len(data) && data[end] == '.' {
		point := end
		end = skipDigits(data, point+1)
		valid = valid && end > point+1
	}
	if !valid {
		s.fail("malformed number")
		return
	}
	end = skipExponent(data, end)
	v.setNumber(data[s.pos:end])
	s.pos = end
}

// text reads a string. The result points into the input, or into unescaped.
func (s *scanner) text() []byte {
	data, mark := s.data, len(s.unescaped)
	start := s.pos + 1
	for i := start; ; {
		for i < len(data) && plain[data[i]] {
			i++
		}
		s.pos = i
		switch {
		case i == len(data) || data[i] < ' ':
			s.fail("expected a closing quote; a line break or tab in text must be escaped")
			return nil
		case data[i] == '"':
			s.pos++
			if len(s.unescaped) == mark {
				return data[start:i]
			}
			s.unescaped = append(s.unescaped, data[start:i]...)
			return s.unescaped[mark:]
		case data[i] == '\\':
			var char [utf8.UTFMax]byte
			size := utf8.EncodeRune(char[:], s.escape())
			s.unescaped = append(append(s.unescaped, data[start:i]...), char[:size]...)
			start, i = s.pos, s.pos
		default:
			_, size := utf8.DecodeRune(data[i:])
			if size == 1 {
				s.fail("text is not valid UTF-8")
				return nil
			}
			i += size
		}
	}
}

// escape reads one escape, or the two that make a surrogate pair.
func (s *scanner) escape() rune {
	if r, ok := s.codeUnit(); ok {
		if !utf16.IsSurrogate(r) {
			return r
		}
		low, _ := s.codeUnit()
		if r = utf16.DecodeRune(r, low); r == utf8.RuneError {
			s.fail("half of a surrogate pair")
		}
		return r
	}
	if s.pos+1 < len(s.data) {
		if i := strings.IndexByte(`"\/bfnrt`, s.data[s.pos+1]); i >= 0 {
			s.pos += 2
			return rune("\"\\/\b\f\n\r\t"[i])
		}
	}
	s.fail("unknown escape")
	return utf8.RuneError
}

// codeUnit reads \uXXXX if it comes next.
func (s *scanner) codeUnit() (rune, bool) {
	rest := s.data[s.pos:]
	if len(rest) < 6 || rest[0] != '\\' || rest[1] != 'u' {
		return 0, false
	}
	unit, err := strconv.ParseUint(string(rest[2:6]), 16, 16)
	if err != nil {
		return 0, false
	}
	s.pos += 6
	return rune(uint16(unit)), true
}
