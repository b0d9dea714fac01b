package desk

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/gateway/client/catalogos"
	"github.com/espejo-replica/espejo/internal/cli"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/settings"
)

func TestTheFrontDesksDatabaseIsReadInUTF8WhateverItsServersDefaults(t *testing.T) {
	dbtest.Slow(t)
	t.Parallel()
	desk := dbtest.Options{
		Program: dbtest.MariaDB(),
		Flags:   []string{"--skip-character-set-client-handshake", "--character-set-server=latin1", "--autocommit=0"},
	}.OwnServer(t).Database(t).WithPortal(t)
	desk.Exec(t, "INSERT INTO rsv_extras (idExtra, extraAlias, extraEstado) VALUES (1, 'Peña', 'Activo')")
	db, err := OpenPrivate(&cli.Env{Source: settings.Source{{"PRIVADO_DSN": desk.DSN(), "REPLICACION_SECRETO": "unused"}}})
	require.NoError(t, err)
	defer db.Close()

	var alias string
	var autocommit bool
	require.NoError(t, db.QueryRowContext(t.Context(), "SELECT CAST(extraAlias AS CHAR), @@autocommit FROM rsv_extras").Scan(&alias, &autocommit))
	assert.Equal(t, "Peña", alias)
	assert.True(t, autocommit)
	_, err = catalogos.MySQL(db)(t.Context(), 2027)
	require.NoError(t, err)
}
