package catalogos_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/espejo-replica/espejo/catalogos/internal/sample"
)

func TestASnapshotThatWasOvertakenDoesNotReplaceTheNewer(t *testing.T) {
	eachSealed(t, func(t *testing.T, c *channel) {
		made := func(price string, ago time.Duration) sample.Body {
			body := base.Edit(sample.Changes{sample.ExtraPrices + "0.extraPrecioImporte": price})
			body["generadoEn"] = c.clock.Now().Add(-ago).Format(time.RFC3339)
			return body
		}
		late, one := made("301.00", time.Minute), summary{Actualizados: 1}
		c.applies(made("302.00", time.Second), one)
		for _, body := range []sample.Body{late, with(late, "reparar"), late.Version(0)} {
			c.writesNothing("aplicar", body, http.StatusOK, "version_anterior")
		}
		c.applies(with(late, "forzar"), one)
		c.applies(made("303.00", time.Hour).Version(1000), one)

		c.applies(made("304.00", -time.Hour).Version(1000), one) // from a clock that ran ahead
		c.applies(made("305.00", 0).Version(1000), one)
	})
}
