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

func TestWhatTheVariablesOfEachServerMean(t *testing.T) {
	const group = "aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa"
	for _, each := range []struct {
		variables
		failures, warnings int
	}{
		{variables{"read_only": "OFF", "innodb_read_only": "OFF", "wsrep_on": "OFF", "auto_increment_increment": "1"}, 0, 0},
		{variables{"read_only": "ON"}, 1, 0},
		{variables{"read_only": "NO_LOCK"}, 1, 0},
		{variables{"read_only": "NO_LOCK_NO_ADMIN"}, 1, 0},
		{variables{"innodb_read_only": "ON"}, 1, 0},
		{variables{"wsrep_on": "ON", "wsrep_provider": "none"}, 0, 0},
		{variables{"wsrep_on": "ON", "wsrep_provider": "/usr/lib/galera/libgalera_smm.so"}, 0, 1},
		{variables{"group_replication_group_name": group, "group_replication_single_primary_mode": "ON", "auto_increment_increment": "7"}, 0, 0},
		{variables{"group_replication_group_name": group, "group_replication_single_primary_mode": "OFF"}, 0, 1},
		{variables{"auto_increment_increment": "2"}, 0, 1},
	} {
		var r report
		r.judgeServer(server{Version: "12.0.2-MariaDB", variables: each.variables})
		assert.Equal(t, []int{each.failures, each.warnings}, []int{r.count(failed), r.count(warning)}, each.variables)
	}
}

func TestWhichGrantsCoverAnAlter(t *testing.T) {
	for line, covers := range map[string]bool{
		"GRANT ALL PRIVILEGES ON *.* TO `e`@`%` WITH GRANT OPTION": true,
		"GRANT SELECT, ALTER ON `mi_portal`.* TO `e`@`%`":          true,
		"GRANT ALTER ON `mi\\_portal`.* TO `rol`":                  true,
		"GRANT ALTER ON `mi%`.* TO `e`@`%`":                        true,
		"GRANT ALTER ON `mi_portal`.`espejo_puntos` TO `e`@`%`":    true,
		"GRANT ALTER ON `mi_portal`.`otra` TO `e`@`%`":             false,
		"GRANT ALTER ON `mi`.* TO `e`@`%`":                         false,
		"GRANT ALTER ROUTINE ON `mi_portal`.* TO `e`@`%`":          false,
		"GRANT `rol` TO `e`@`%`":                                   false,
	} {
		assert.Equal(t, covers, grants(line, "mi_portal", use{privilege: "ALTER", table: "espejo_puntos"}), line)
	}
}
