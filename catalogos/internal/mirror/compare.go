package mirror

import (
	"github.com/gin-gonic/gin"

	"github.com/espejo-replica/espejo/canonicalizer"
	"github.com/espejo-replica/espejo/catalogos/internal/snapshot"
	"github.com/espejo-replica/espejo/internal/httpx"
)

const maxDifferences = 1000

type comparison struct {
	Summary     summary      `json:"resumen"`
	Differences []difference `json:"diferencias"`
}

type difference struct {
	Catalogue string             `json:"catalogo"`
	Key       canonicalizer.Key  `json:"llave"`
	Action    action             `json:"accion"`
	Before    *canonicalizer.Row `json:"antes"`
	After     *canonicalizer.Row `json:"despues"`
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
	differences, err := work.differences()
	return httpx.OK("", "Comparación terminada; no se escribió nada.", comparison{work.summary(), differences}), err
}

func (p *plan) differences() (all []difference, err error) {
	for _, s := range p.steps {
		for _, c := range s.changes[:min(len(s.changes), maxDifferences-len(all))] {
			if s.action == retire {
				if c.After, err = switchedOff(s.table, c.Before); err != nil {
					return nil, err
				}
			}
			all = append(all, difference{c.Catalogue, c.Key(), s.action, c.Before, c.After})
		}
	}
	return all, nil
}

// switchedOff returns a header as retiring it would leave it.
func switchedOff(t *snapshot.Table, header *canonicalizer.Row) (*canonicalizer.Row, error) {
	values := make([]any, len(t.Fields))
	for i, field := range t.Fields {
		if values[i] = header.Value(i); field.Name == t.State() {
			values[i] = t.Off
		}
	}
	builder, err := canonicalizer.NewBuilder(canonicalizer.V2)
	if err == nil {
		err = builder.Add(t.Name, values...)
	}
	if err != nil {
		return nil, err
	}
	return &builder.Snapshot().Rows(t.Name)[0], nil
}
