package textfile_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/textfile"
)

func readAs(t *testing.T, raw, encodingName string) (string, error) {
	t.Helper()
	var encoding textfile.Encoding
	require.NoError(t, encoding.Set(encodingName))
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, []byte(raw), 0o600))
	text, err := textfile.Read(path, encoding)
	return string(text), err
}

func TestTheBOMComesBeforeTheFlag(t *testing.T) {
	for raw, encoding := range map[string]string{
		"añ": "UTF8", "\ufeffañ": "windows-1252", "a\xf1": "latin1", "a\x00\xf1\x00": "utf-16le",
		"\xff\xfea\x00\xf1\x00": "utf-8", "\xfe\xff\x00a\x00\xf1": "windows-1252",
	} {
		text, err := readAs(t, raw, encoding)
		require.NoError(t, err)
		assert.Equal(t, "añ", text, "%q", raw)
	}
	require.ErrorContains(t, new(textfile.Encoding).Set("ansi"), "windows-1252")
}

func TestBytesThatDoNotFitGiveTheirLine(t *testing.T) {
	for _, c := range []struct{ raw, encoding, want string }{
		{strings.Repeat("añ\n", 5000) + "Pe\xf1a\n", "utf-8", "line 5001 is not UTF-8: save the file as UTF-8, or try --encoding windows-1252"},
		{"\ufeffa\nPe\xf1a\nb\n", "utf-8", "line 2 is not UTF-8"},
		{"a\n\xc3", "utf-8", "line 2 is not UTF-8"},
		{"\xff\xfea\x00\n\x00\x00\xd8a\x00\n\x00", "utf-8", "line 2 does not fit"},
		{"a\n\n\x81\n", "windows-1252", "line 3 does not fit"},
	} {
		_, err := readAs(t, c.raw, c.encoding)
		require.ErrorContains(t, err, c.want)
	}
}

// Without a BOM, text comes back unchanged exactly when it is UTF-8.
func FuzzReader(f *testing.F) {
	for _, seed := range []string{"", "añ\r\n", "\xf1", "\ufffd", strings.Repeat("\ufffd€", 3000)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		raw = " " + raw
		text, err := io.ReadAll(textfile.NewReader(strings.NewReader(raw), textfile.Encoding{}))
		if !utf8.ValidString(raw) {
			require.Error(t, err)
			return
		}
		require.NoError(t, err)
		require.Equal(t, raw, string(text))
	})
}
