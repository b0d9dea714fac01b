package judge

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
)

func TestWhatCountsAsADifference(t *testing.T) {
	values := Comparison{Values: true, Ignored: []string{"hora"}, IDs: []string{"id"}}
	for _, each := range []struct {
		comparison         Comparison
		theirs, ours, want string
	}{
		{Comparison{}, `{"a":1,"b":null,"c":[ ]}`, `{"a":2,"b":"x","c":{},"d":1}`, ""},
		{Comparison{}, `{"a":"1"}`, `{"a":1}`, "a is text in PHP's reply, and a number in Espejo's"},
		{values, `{"a":9270.50,"b":"\u00f1","hora":"1"}`, `{"a":9270.5,"b":"ñ","hora":"2"}`, ""},
		{values, `{"a":null}`, `{"a":""}`, "a has another value in PHP's reply than in Espejo's"},
		{values, `{"a":[{"id":2,"n":5},{"id":1,"n":4}]}`, `{"a":[{"id":1,"n":4},{"id":2,"n":5}]}`, ""},
		{values, `{"a":[1]}`, `{"a":[1,2]}`, "a has another number of items in PHP's reply than in Espejo's"},
	} {
		var details []string
		for _, finding := range each.comparison.Compare("", jsontext.Value(each.theirs), jsontext.Value(each.ours)) {
			details = append(details, finding.Detail)
		}
		assert.Equal(t, each.want, strings.Join(details, "; "), each.theirs)
	}
}
