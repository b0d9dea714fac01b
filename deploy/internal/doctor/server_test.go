package doctor

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestVersionsOnBothSidesOfTheOldest(t *testing.T) {
	for version, want := range map[string]level{
		"5.7.44-log": failed, "8.0.36": passed, "10.6.18-MariaDB": failed, "10.11.6-MariaDB-0+deb12u1": passed, "11.4.2-MariaDB": passed,
	} {
		var r report
		r.judgeServer(server{Version: version})
		require.NotEmpty(t, r.findings)
		assert.Equal(t, want, r.findings[0].Level, version)
		assert.Contains(t, r.findings[0].Message, version)
	}
}

func TestClocksThatDifferByOverAMinuteAreTold(t *testing.T) {
	now := time.Unix(1_800_000_000, 0).UTC()
	for skew, warnings := range map[int64]int{-61: 1, -60: 0, 60: 0, 61: 1} {
		var r report
		r.judgeTime(server{UnixTime: now.Unix() + skew}, now)
		assert.Equal(t, warnings, r.count(warning), skew)
	}
}
