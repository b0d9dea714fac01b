package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/espejo-replica/espejo/canonicalizer"
)

func readSnapshot(path string, stdin io.Reader, decode decoder) (*canonicalizer.Snapshot, error) {
	name, source := "standard input", stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		name, source = path, file
	}
	var raw bytes.Buffer
	if _, err := raw.ReadFrom(source); err != nil {
		return nil, err
	}
	text, err := toUTF8(raw.Bytes(), decode)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	snapshot, err := canonicalizer.Parse(text)
	var problems canonicalizer.Problems
	switch {
	case errors.As(err, &problems):
		var list strings.Builder
		for _, p := range problems {
			fmt.Fprintf(&list, "\n  %s %v", p.Path, p.Err)
		}
		return nil, fmt.Errorf("%s is not a snapshot:%s", name, list.String())
	case err != nil:
		return nil, fmt.Errorf("%s is not valid JSON: %w", name, err)
	}
	return snapshot, nil
}

// A decoder returns the text in UTF-8, or the part of it before the first byte that does not fit.
// They are written out because this module may require nothing, not even x/text.
type decoder func(raw []byte) (text []byte, ok bool)

func decoderFor(encoding string) (decoder, error) {
	switch strings.ReplaceAll(strings.ToLower(encoding), "-", "") {
	case "utf8":
		return fromUTF8, nil
	case "utf16", "utf16le":
		return fromUTF16(binary.LittleEndian), nil
	case "utf16be":
		return fromUTF16(binary.BigEndian), nil
	case "windows1252", "cp1252", "iso88591", "latin1": // one encoding, as browsers and MySQL have it
		return fromWindows1252, nil
	}
	return nil, fmt.Errorf("unknown encoding %q: use utf-8, utf-16le, utf-16be, windows-1252 or iso-8859-1", encoding)
}

func toUTF8(raw []byte, decode decoder) ([]byte, error) {
	switch {
	case bytes.HasPrefix(raw, []byte("\xef\xbb\xbf")):
		raw, decode = raw[3:], fromUTF8
	case bytes.HasPrefix(raw, []byte("\xff\xfe")):
		raw, decode = raw[2:], fromUTF16(binary.LittleEndian)
	case bytes.HasPrefix(raw, []byte("\xfe\xff")):
		raw, decode = raw[2:], fromUTF16(binary.BigEndian)
	}
	text, ok := decode(raw)
	if !ok {
		return nil, fmt.Errorf("line %d has bytes that do not fit the file's encoding; name it, as in --encoding windows-1252",
			1+bytes.Count(text, []byte("\n")))
	}
	return text, nil
}

func fromUTF8(raw []byte) ([]byte, bool) {
	for i := 0; i < len(raw); {
		r, size := utf8.DecodeRune(raw[i:])
		if r == utf8.RuneError && size == 1 || r == 0 { // NUL is UTF-16 with no BOM
			return raw[:i], false
		}
		i += size
	}
	return raw, true
}

func fromUTF16(order binary.ByteOrder) decoder {
	return func(raw []byte) ([]byte, bool) {
		var text bytes.Buffer
		for ; len(raw) >= 2; raw = raw[2:] {
			r := rune(order.Uint16(raw))
			if utf16.IsSurrogate(r) {
				if raw = raw[2:]; len(raw) < 2 {
					return text.Bytes(), false
				}
				if r = utf16.DecodeRune(r, rune(order.Uint16(raw))); r == utf8.RuneError {
					return text.Bytes(), false
				}
			}
			text.WriteRune(r)
		}
		return text.Bytes(), len(raw) == 0
	}
}

// windows1252 has the characters of bytes 0x80 to 0x9F, or 0 for none; all others are as in Unicode.
var windows1252 = []rune("€\x00‚ƒ„…†‡ˆ‰Š‹Œ\x00Ž\x00\x00‘’“”•–—˜™š›œ\x00žŸ")

func fromWindows1252(raw []byte) ([]byte, bool) {
	var text bytes.Buffer
	for _, c := range raw {
		r := rune(c)
		if 0x80 <= c && c <= 0x9f {
			r = windows1252[c-0x80]
		}
		if r == 0 {
			return text.Bytes(), false
		}
		text.WriteRune(r)
	}
	return text.Bytes(), true
}
