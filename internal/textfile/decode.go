// Package textfile reads files as people save them.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Encoding is the value of an --encoding flag. The zero value is UTF-8.
type Encoding struct {
	name  string
	codec encoding.Encoding
}

// Set implements pflag.Value.
func (e *Encoding) Set(name string) error {
	codec, err := htmlindex.Get(name)
	if err != nil {
		return errors.New("unknown encoding; try utf-8, windows-1252 or utf-16le")
	}
	*e = Encoding{name, codec}
	return nil
}

// String implements pflag.Value.
func (e *Encoding) String() string {
	if e.codec == nil {
		return "utf-8"
	}
	return e.name
}

// Type implements pflag.Value.
func (*Encoding) Type() string { return "name" }

// NewReader decodes r, in the encoding that its BOM names or else in e.
// Bytes that do not fit end the text with an error that gives their line.
func NewReader(r io.Reader, e Encoding) io.Reader {
	var decoder transform.Transformer = transform.Nop // x/text's UTF-8 decoder would hide bad bytes
	if e.codec != nil && e.codec != unicode.UTF8 {
		decoder = e.codec.NewDecoder()
	}
	text := transform.NewReader(r, transform.Chain(noStandIns{unicode.BOMOverride(decoder)}, encoding.UTF8Validator))
	return &lineCounter{text: text, line: 1}
}

// Read returns the whole text of a file.
func Read(path string, e Encoding) ([]byte, error) {
	raw, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(NewReader(bytes.NewReader(raw), e))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

var errMisfit = errors.New("bytes do not fit the encoding")

// noStandIns makes an error of the U+FFFD that x/text's decoders put in place of bytes that do not fit.
type noStandIns struct{ transform.Transformer }

func (d noStandIns) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	nDst, nSrc, err = d.Transformer.Transform(dst, src, atEOF)
	standIn := []byte("\ufffd")
	if at := bytes.Index(dst[:nDst], standIn); at >= 0 && !bytes.Contains(src[:nSrc], standIn) {
		return at, nSrc, errMisfit
	}
	return nDst, nSrc, err
}

type lineCounter struct {
	text io.Reader
	line int
}

func (l *lineCounter) Read(p []byte) (int, error) {
	n, err := l.text.Read(p)
	l.line += bytes.Count(p[:n], []byte{'\n'})
	if errors.Is(err, encoding.ErrInvalidUTF8) {
		err = fmt.Errorf("line %d is not UTF-8: save the file as UTF-8, or try --encoding windows-1252", l.line)
	} else if errors.Is(err, errMisfit) {
		err = fmt.Errorf("line %d does not fit the file's encoding: save the file as UTF-8, or name another --encoding", l.line)
	}
	return n, err
}
