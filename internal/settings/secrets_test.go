package settings_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/settings"
)

func TestACommaMakesNoShortSecret(t *testing.T) {
	type config struct {
		Secrets []settings.Secret `env:"SECRETO"`
	}
	for text, want := range map[string][]settings.Secret{
		"corto":                               {"corto"},
		`uno-largo-de-sobra\,Z`:               {"uno-largo-de-sobra,Z"},
		"dieciseis-letras, y-otras-dieciseis": {"dieciseis-letras", "y-otras-dieciseis"},
	} {
		read, err := settings.Parse[config](settings.Source{{"SECRETO": text}})
		require.NoError(t, err)
		assert.Equal(t, want, read.Secrets)
	}
	_, err := settings.Parse[config](settings.Source{{"SECRETO": "uno-largo-de-sobra,Z"}})
	require.ErrorContains(t, err, `as \,`)
	assert.NotContains(t, err.Error(), "uno-largo")
}
