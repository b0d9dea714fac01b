package dbtest

import (
	"net"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Client runs a program such as mariadb or mysqldump as the server's administrator, and returns what it printed.
func (s *Server) Client(t testing.TB, program, input string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		Lacking(t, program+" (Debian: mariadb-client)")
	}
	host, port, _ := net.SplitHostPort(s.Addr())
	command := exec.CommandContext(t.Context(), program, append([]string{"--no-defaults", "--user=root", "--host=" + host, "--port=" + port}, args...)...)
	var complaints strings.Builder
	command.Stdin, command.Stderr = strings.NewReader(input), &complaints
	printed, err := command.Output()
	require.NoError(t, err, complaints.String())
	return string(printed)
}

// BackUp gives a MariaDB dump that replaces the databases when it is loaded.
func (s *Server) BackUp(t testing.TB, databases ...string) string {
	t.Helper()
	return s.Client(t, "mariadb-dump", "", append(strings.Fields("--single-transaction --routines --events --add-drop-database --databases"), databases...)...)
}
