package canonicalizer_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"math/rand"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/espejo-replica/espejo/canonicalizer"
)

var oracleSeed = flag.Int64("oracle.seed", 1, "seed of the random snapshots that PHP checks")

// askPHP runs the reference on each input, which must be one line.
func askPHP(t *testing.T, inputs []string) []answer {
	t.Helper()
	// PHP 8.4 rounds near-halves differently, and the contract follows 8.2.
	if err := exec.Command("php", "-r", "exit(PHP_VERSION_ID >= 80100 && PHP_VERSION_ID < 80300 ? 0 : 1);").Run(); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatalf("needs PHP 8.1 or 8.2: %v", err)
		}
		t.Skip("needs PHP 8.1 or 8.2 on PATH (Debian 12: php-cli)")
	}
	php := exec.Command("php", "testdata/canon.php")
	php.Stdin = strings.NewReader(strings.Join(inputs, "\n"))
	out, err := php.Output()
	if err != nil || len(lines(out)) != len(inputs) {
		t.Fatalf("canon.php: %v; %d answers to %d inputs", err, len(lines(out)), len(inputs))
	}
	answers := make([]answer, len(inputs))
	for i, line := range lines(out) {
		answers[i] = readAnswer(t, line)
	}
	return answers
}

func TestRandomSnapshotsAgreeWithPHP(t *testing.T) {
	g := generator{rand.New(rand.NewSource(*oracleSeed))}
	inputs := make([]string, 4000)
	for i := range inputs {
		inputs[i] = g.snapshot()
	}
	hashed := 0
	for i, want := range askPHP(t, inputs) {
		agree(t, []byte(inputs[i]), want)
		if want.Error == "" {
			hashed++
		}
	}
	if hashed < 3000 || hashed == len(inputs) {
		t.Errorf("PHP hashed %d of %d: the generator should make mostly good snapshots, and some bad", hashed, len(inputs))
	}
}

func TestOddShapesAgreeWithPHP(t *testing.T) {
	nested := func(n int) string { return `[{"x":` + strings.Repeat("[", n) + strings.Repeat("]", n) + "}]" }
	var inputs []string
	for _, extra := range []string{
		`{}`, `{"0":{"idExtra":2},"1":{"idExtra":1}}`, `{"1":{}}`, `null`, `""`, `[[]]`, `[[1,2]]`, `[null]`, `[1]`,
		`[{"idExtra":[],"idExtra":1}]`, `[{"idExtra":1,"idExtra":{}}]`, `[1],"extra":[]`, `[],"extra":7`,
		`[{"extraAlias":"\ud83d\ude00"}]`, `[{"x":"\ud83d"}]`, `[{"x":"\ude00"}]`, `[{"x":"\ud83d\u0041"}]`, `[{"x":"\u+123"}]`,
		"[{\"x\":\"\xc0\x80\"}]", "[{\"x\":\"\xed\xa0\x80\"}]", "[{\"x\":\"\t\"}]", `[{"x":01}]`, `[{"x":1.}]`, `[{"x":1e}]`, `[{"x":-}]`,
		`[{},]`, `[{"x":1,}]`, `[{"extraAlias":1e999},{"extraAlias":-1e999},{"idExtra":1e999},{"idExtra":"1e999"}]`,
		nested(507), nested(508),
	} {
		inputs = append(inputs, withExtra(extra))
	}
	empty := withExtra("[]")
	for _, version := range []string{`1`, `3`, `2.0`, `"2"`, `null`, `1,"version":2`} {
		inputs = append(inputs, strings.Replace(empty, "2", version, 1))
	}
	inputs = append(inputs, empty+"x", empty+" ", "[]", `{"version":2}`, `{"version":2,"catalogos":[]}`)
	for i, want := range askPHP(t, inputs) {
		agree(t, []byte(inputs[i]), want)
	}
}

// A generator writes snapshots whose values sit where PHP and Go are most likely to part.
type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.Intn(len(choices))] }

func (g generator) object(members []string) string {
	g.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	return "{" + strings.Join(members, g.pick(",", ",", " ,\t")) + "}"
}

func (g generator) snapshot() string {
	version := canonicalizer.Version(1 + g.Intn(2))
	var lists []string
	for _, c := range version.Catalogues() {
		rows := make([]string, g.Intn(5))
		for i := range rows {
			rows[i] = g.row(c)
		}
		lists = append(lists, fmt.Sprintf("%q:[%s]", c.Name, strings.Join(rows, ",")))
	}
	return g.object([]string{fmt.Sprintf(`"version":%d`, version), `"catalogos":` + g.object(lists), `"otro":[{"a":null}]`})
}

func (g generator) row(c canonicalizer.Catalogue) string {
	var members []string
	for _, f := range c.Fields {
		value := g.value()
		if f.Key && g.Intn(2) == 0 {
			value = g.pick("1", `"1"`, "2", "null") // so that keys tie
		}
		if g.Intn(12) > 0 {
			members = append(members, `"`+f.Name+g.pick(`":`, `":`, `" : `)+value)
		}
	}
	return g.object(append(members, `"residuo":`+g.value()))
}

func (g generator) value() string {
	switch n := g.Intn(2000); {
	case n == 0:
		return g.pick("[]", `{"a":1}`)
	case n < 200:
		return g.pick("null", "true", "false", `""`, `" "`, `"0000-00-00"`, `"0000-00-00 00:00:00"`, `"2027-03-01T10:00:00Z"`)
	case n < 1100:
		return g.number()
	case n < 1600:
		return `"` + g.pick("", "", "", " ", `\n`, `\f`, "+", "0", ".") + g.number() + g.pick("", "", "", " ", "x", "e", ".", "e2") + `"`
	}
	var text strings.Builder
	for i := g.Intn(4); i > 0; i-- {
		text.WriteString(g.pick("a", "B", " ", "\t", "\x00", "\v", "\f", "\x1f", "\x7f", "ñ", "\u00a0", "\u2028", "\u2029", "😀", "<&>", "/", `\`, `"`, "7"))
	}
	quoted, _ := json.Marshal(text.String())
	return string(bytes.ReplaceAll(quoted, []byte("ñ"), []byte(g.pick("ñ", `\u00F1`))))
}

func (g generator) number() string {
	whole := strconv.FormatInt(g.Int63()>>g.Intn(63), 10)
	switch sign := g.pick("", "", "-"); g.Intn(7) {
	case 0:
		return sign + whole
	case 1:
		return sign + whole + g.pick(".0", ".5", "1e-2", "E+3", "e0")
	case 2: // half a cent, or a few floats away from it
		tie, _ := strconv.ParseFloat(fmt.Sprintf("%s.%02d5", whole, g.Intn(100)), 64)
		return sign + strconv.FormatFloat(math.Float64frombits(math.Float64bits(tie)+uint64(g.Intn(60))-30), 'g', -1, 64)
	case 3: // around a power of ten
		power := math.Pow10(g.Intn(24)-5) - 0.005*float64(g.Intn(2))
		return sign + strconv.FormatFloat(math.Abs(power*(1+float64(g.Intn(41)-20)*2e-16)), 'g', -1, 64)
	case 4: // a tie at the 14 digits of PHP's float-to-text
		return fmt.Sprintf("%s%d%s5.0", sign, 1e11+g.Int63n(9e11), g.pick("00", "01", "10", "99", "000"))
	case 5:
		return sign + "922337203685477580" + g.pick("7", "8", "9", "70")
	default:
		return sign + strconv.FormatFloat(g.Float64()*math.Pow10(g.Intn(40)-12), 'g', g.Intn(18), 64)
	}
}
