package doctor

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/espejo-replica/espejo/internal/textfile"
)

// recording is an HTTP request as someone saved it. net/http would not do: an editor has often
// changed its line ends, and with them its lengths.
type recording struct {
	method, path, query string
	header              http.Header
	// bodies holds each body that the sender may have sent, the likeliest first. Only the signature can tell.
	bodies [][]byte
}

var (
	requestLine = regexp.MustCompile(`^\s*([A-Z]+)\s+(?:https?://[^/\s]+)?(/[^?\s]*)(?:\?(\S*))?(?:\s+HTTP/[\d.]+)?\s*$`)
	headerLine  = regexp.MustCompile(`^\s*([\w-]+)\s*:(.*)`)
)

func readRequest(path string, encoding textfile.Encoding) (*recording, error) {
	text, err := textfile.Read(path, encoding)
	if err != nil {
		return nil, err
	}
	request, err := parseRequest(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return request, nil
}

func parseRequest(text []byte) (*recording, error) {
	if !bytes.Contains(text, []byte("\n")) {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	var first [][]byte
	for first == nil {
		if len(text) == 0 {
			return nil, errors.New("it has no request line: save the whole request, from `POST /reservaciones/… HTTP/1.1` to the end of the body")
		}
		line, rest := cutLine(text)
		first, text = requestLine.FindSubmatch(line), rest
	}
	r := &recording{method: string(first[1]), path: string(first[2]), query: string(first[3]), header: http.Header{}}
	for len(text) > 0 {
		line, rest := cutLine(text)
		if field := headerLine.FindSubmatch(line); field != nil {
			r.header.Add(string(field[1]), strings.TrimSpace(string(field[2])))
		} else if len(bytes.TrimSpace(line)) > 0 {
			break
		}
		text = rest
	}
	r.bodies = r.readings(text)
	return r, nil
}

func cutLine(text []byte) (line, rest []byte) {
	line, rest, _ = bytes.Cut(text, []byte("\n"))
	return line, rest
}

// readings undoes, in each possible way, what saving the request may have done to its body.
func (r *recording) readings(saved []byte) [][]byte {
	var bodies [][]byte
	add := func(body []byte) {
		if !slices.ContainsFunc(bodies, func(known []byte) bool { return bytes.Equal(known, body) }) {
			bodies = append(bodies, body)
		}
	}
	withLF := bytes.ReplaceAll(saved, []byte("\r\n"), []byte("\n"))
	for _, text := range [][]byte{saved, withLF, bytes.ReplaceAll(withLF, []byte("\n"), []byte("\r\n"))} {
		if body, ok := dechunk(text); ok {
			add(body)
		}
		if length, err := strconv.Atoi(r.header.Get("Content-Length")); err == nil && length >= 0 && length <= len(text) {
			add(text[:length])
		}
		trimmed := bytes.TrimSpace(text)
		add(trimmed)
		add(text)
		if len(trimmed) > 0 {
			add(append(slices.Clip(trimmed), '\n'))
		}
	}
	return bodies
}

// dechunk reads the chunked coding, with lines that end in CRLF or LF. No JSON object looks like it.
func dechunk(text []byte) (body []byte, ok bool) {
	for {
		line, rest := cutLine(bytes.TrimLeft(text, " \t\r\n"))
		digits, _, _ := strings.Cut(string(line), ";")
		size, err := strconv.ParseUint(strings.TrimSpace(digits), 16, 31)
		if err != nil || int(size) > len(rest) {
			return nil, false
		}
		if size == 0 {
			return body, true
		}
		body, text = append(body, rest[:size]...), rest[size:]
	}
}
