package catalogos_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/espejo-replica/espejo/catalogos/internal/sample"
	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/incident"
)

func TestAUniqueIndexOfThePortalsOwnIsARefusal(t *testing.T) {
	t.Parallel()
	eachSealed(t, func(t *testing.T, c *channel) {
		c.db.Script(t, "CREATE UNIQUE INDEX uk_extraAlias ON rsv_extras (extraAlias)")
		twins := mixed.Edit(sample.Changes{sample.Extras + "0.extraAlias": "Cuna", sample.Extras + "1.extraAlias": "Cuna"})
		c.writesNothing("aplicar", twins, http.StatusUnprocessableEntity, "rechazo_base")
		report := c.AwaitReport(t, incident.CatalogueChannel, "catalogo")
		assert.Equal(t, "rechazo_base", report.Cause)
		assert.Regexp(t, `el índice único \S*extraAlias`, report.Message)
		assert.Len(t, c.list(0, "history"), realRows)
		assert.Empty(t, c.list(0, "drift"))
	})
}

func TestAnIDThatHasRunOutIsARefusal(t *testing.T) {
	t.Parallel()
	c := sealed(t, dbtest.MySQL(t), nil)
	c.db.Script(t, "INSERT INTO rsv_extraprecio VALUES (2147483647, 1, 'Socio', 2020, 1)")
	c.writesNothing("aplicar", base.Edit(sample.Changes{sample.ExtraPrices + "0.extraPrecioAnioAplicacion": 2040}), http.StatusUnprocessableEntity, "rechazo_base")
}

func TestADuplicateThatWasARaceIsNoRefusal(t *testing.T) {
	t.Parallel()
	c := sealed(t, dbtest.MySQL(t), patient)
	moved := base.Edit(sample.Changes{sample.ExtraPrices + "0.extraPrecioAnioAplicacion": 2040})
	price := base.Rows("extraPrecio")[0].(map[string]any)
	commit := c.db.Hold(t, "INSERT INTO rsv_extraprecio VALUES (NULL, ?, ?, 2040, 1)", price["idExtra"], price["extraPrecioTipo"])
	replies := c.applyBlocked(moved, "INSERT INTO rsv_extraprecio")
	commit()
	assert.Equal(t, summary{Actualizados: 1, Borrados: 1}, (<-replies).Data.Resumen)
	c.holds(moved)
	assert.NotContains(t, c.causes(), "rechazo_base")
}

func TestTextThatAColumnCannotHoldIsRefused(t *testing.T) {
	t.Parallel()
	db := dbtest.MySQL(t).WithPortal(t)
	db.Script(t, "ALTER TABLE rsv_extras CONVERT TO CHARACTER SET utf8mb3")
	c := start(t, db, nil)
	c.writesNothing("aplicar", base.Edit(sample.Changes{sample.Extras + "0.extraAlias": "Pastel 🎂"}), http.StatusUnprocessableEntity, "contrato")
	c.applies(base.Edit(sample.Changes{sample.Extras + "0.extraAlias": "Piñata"}), summary{Insertados: realRows})
}
