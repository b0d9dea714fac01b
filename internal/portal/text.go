package portal

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// replacement stands for a character that a column cannot hold. Every character set has it.
const replacement = '?'

// singleByte holds the character sets of one byte that a club's server may have. MySQL's latin1 is Windows-1252.
var singleByte = map[string]*charmap.Charmap{
	"latin1": charmap.Windows1252, "latin2": charmap.ISO8859_2, "cp1250": charmap.Windows1250, "cp850": charmap.CodePage850,
}

// Fit gives free text as the column will store it: cut to its width, and with "?" for each character
// that its character set lacks. The server would refuse such text, or spoil it silently.
func (c Column) Fit(text string) string {
	text = strings.Map(func(r rune) rune {
		if c.lacks(r) {
			return replacement
		}
		return r
	}, text)
	if len(text) > c.Width {
		characters := 0
		for at := range text {
			if characters++; characters > c.Width {
				return text[:at]
			}
		}
	}
	return text
}

// Holds tells whether the column's character set has every character of text. It is for text that
// identifies something, which must be refused and not replaced.
func (c Column) Holds(text string) bool { return !strings.ContainsFunc(text, c.lacks) }

func (c Column) lacks(r rune) bool {
	if r < utf8.RuneSelf {
		return false
	}
	switch c.Charset {
	case "", "utf8mb4", "utf16", "utf16le", "utf32", "gb18030":
		return false
	case "utf8", "utf8mb3", "ucs2":
		return r > 0xFFFF
	}
	table, known := singleByte[c.Charset]
	if known {
		_, known = table.EncodeRune(r)
	}
	return !known
}
