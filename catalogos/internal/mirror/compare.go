package mirror

import (
	"github.com/gin-gonic/gin"

	"github.com/espejo-replica/espejo/catalogos/internal/history"
	"github.com/espejo-replica/espejo/internal/httpx"
)

const maxDifferences = 1000

type comparison struct {
	Summary     summary              `json:"resumen"`
	Differences []history.Difference `json:"diferencias"`
}

// serveCompare tells what a repair would write. It takes no lock and raises no incident.
func (m *Mirror) serveCompare(c *gin.Context) (httpx.Reply[comparison], error) {
	ctx := c.Request.Context()
	sent, err := m.readSnapshot(ctx)
	if err != nil {
		return httpx.Reply[comparison]{}, err
	}
	work, err := planFor(m.db.Read(ctx), sent)
	if err != nil {
		return httpx.Reply[comparison]{}, asContention(err)
	}
	return httpx.OK("", "Comparación terminada; no se escribió nada.", comparison{work.summary(), work.differences(maxDifferences)}), nil
}
