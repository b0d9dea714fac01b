package canonicalizer_test

import (
	"bytes"
	"encoding/json"
	"os"
	"reflect"
	"testing"

	"github.com/espejo-replica/espejo/canonicalizer"
)

// An answer is what the PHP reference gives for one input.
type answer struct {
	Name, Hash, JSON, Error string
	Hashes                  map[string]string
}

func readFile(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func lines(data []byte) [][]byte { return bytes.Split(bytes.TrimSpace(data), []byte("\n")) }

func readAnswer(t testing.TB, line []byte) (a answer) {
	t.Helper()
	if err := json.Unmarshal(line, &a); err != nil {
		t.Fatal(err)
	}
	return a
}

func parse(t testing.TB, text string) *canonicalizer.Snapshot {
	t.Helper()
	snapshot, err := canonicalizer.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return snapshot
}

func agree(t *testing.T, input []byte, want answer) {
	t.Helper()
	got, err := canonicalizer.Parse(input)
	switch {
	case (err != nil) != (want.Error != ""):
		t.Fatalf("input %s\ngot error %v\nPHP error %q", input, err, want.Error)
	case err != nil:
	case string(got.JSON()) != want.JSON:
		t.Fatalf("input %s\ngot %s\nPHP %s", input, got.JSON(), want.JSON)
	case got.Hash() != want.Hash || !reflect.DeepEqual(got.Hashes(), want.Hashes):
		t.Fatalf("input %s\ngot %s %v\nPHP %s %v", input, got.Hash(), got.Hashes(), want.Hash, want.Hashes)
	}
}

func TestVectors(t *testing.T) {
	vectors := lines(readFile(t, "testdata/vectors.jsonl"))
	if len(vectors) != 150 {
		t.Fatalf("got %d vectors, want 150", len(vectors))
	}
	for _, line := range vectors {
		input, want := line, readAnswer(t, line)
		t.Run(want.Name, func(t *testing.T) { agree(t, input, want) })
	}
}

// BenchmarkSnapshot goes from JSON bytes to the hash, as decode_canon_hash_ns does in
// `php testdata/canon.php --bench testdata/snapshot.json`.
func BenchmarkSnapshot(b *testing.B) {
	const want = "26ad168ec485e6082c09b44d648ea699a7882ea39a5f5a041b00472fad17f013"
	data := readFile(b, "testdata/snapshot.json")
	b.SetBytes(int64(len(data)))
	b.ReportAllocs()
	b.ResetTimer()
	for i := 0; i < b.N; i++ {
		snapshot, err := canonicalizer.Parse(data)
		if err != nil || snapshot.Hash() != want {
			b.Fatalf("wrong hash (error: %v)", err)
		}
	}
}
