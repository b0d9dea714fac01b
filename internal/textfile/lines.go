package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
)

// maxRecordBytes bounds the memory that one line, or one row over several lines, can take.
const maxRecordBytes = 1 << 20

// Lines reads decoded text line by line, whether lines end in LF, CRLF or CR.
type Lines struct {
	scanner *bufio.Scanner
	number  int
}

// NewLines reads text, which usually comes from [NewReader].
func NewLines(text io.Reader) *Lines {
	scanner := bufio.NewScanner(text)
	scanner.Buffer(make([]byte, 64<<10), maxRecordBytes)
	scanner.Split(splitLines)
	return &Lines{scanner: scanner}
}

// Number is that of the last line read, from 1.
func (l *Lines) Number() int { return l.number }

// Next returns a line without its end, or io.EOF.
func (l *Lines) Next() (string, error) {
	more := l.scanner.Scan()
	// Before the line: after a failed read the scanner still hands over the half that it has.
	switch err := l.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return "", fmt.Errorf("line %d is longer than 1 MiB: the file must have one row a line", l.number+1)
	case err != nil:
		return "", err
	case !more:
		return "", io.EOF
	}
	l.number++
	line := l.scanner.Text()
	if strings.ContainsRune(line, 0) {
		return "", fmt.Errorf("line %d is not plain text: save the file as CSV UTF-8, or try --encoding utf-16le", l.number)
	}
	return line, nil
}

func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	switch {
	case end < 0 && atEOF && len(data) > 0:
		return len(data), data, nil
	case end < 0, data[end] == '\r' && end+1 == len(data) && !atEOF:
		return 0, nil, nil
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end], nil
	default:
		return end + 1, data[:end], nil
	}
}
