package console

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// terms are the words of a text, in lower case and without accents. A date, an amount or an address is one word.
type terms []string

func termsOf(texts ...string) (found terms) {
	plain := []rune(strings.Map(func(c rune) rune {
		if c > unicode.MaxASCII && unicode.Is(unicode.Mn, c) {
			return -1
		}
		return unicode.ToLower(c)
	}, norm.NFD.String(strings.Join(texts, " ")+" ")))
	start := 0
	for i, c := range plain {
		joinsDigits := i > 0 && strings.ContainsRune(".-/", c) && unicode.IsDigit(plain[i-1]) && unicode.IsDigit(plain[i+1])
		if unicode.IsLetter(c) || unicode.IsDigit(c) || joinsDigits {
			continue
		}
		if i > start {
			found = append(found, string(plain[start:i]))
		}
		start = i + 1
	}
	return found
}

func isNumber(term string) bool { return strings.ContainsFunc(term, unicode.IsDigit) }

// within tells whether a text has all the terms: a number whole, and a word at least as its beginning.
func (t terms) within(text terms) bool {
	for _, term := range t {
		whole := isNumber(term)
		if !slices.ContainsFunc(text, func(word string) bool { return word == term || !whole && strings.HasPrefix(word, term) }) {
			return false
		}
	}
	return len(t) > 0
}

// digits are the terms that a database can look for as they are.
func (t terms) digits() []string {
	return slices.DeleteFunc(slices.Clone(t), func(term string) bool { return strings.Trim(term, "0123456789") != "" })
}
