package summary

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestADayWithNoMidnightBeginsAtItsFirstInstant(t *testing.T) {
	santiago, err := time.LoadLocation("America/Santiago")
	require.NoError(t, err)
	var edges []string
	for _, edge := range Ending(time.Date(2022, time.September, 11, 20, 0, 0, 0, santiago), 2).Edges() {
		edges = append(edges, edge.Format(time.DateTime))
	}
	assert.Equal(t, []string{"2022-09-10 00:00:00", "2022-09-11 01:00:00", "2022-09-12 00:00:00"}, edges)
}
