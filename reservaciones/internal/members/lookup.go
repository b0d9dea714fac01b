package members

import (
	"errors"

	"github.com/gin-gonic/gin"

	"github.com/espejo-replica/espejo/internal/database"
	"github.com/espejo-replica/espejo/internal/envelope"
	"github.com/espejo-replica/espejo/reservaciones/internal/store"
)

type card struct {
	Number string  `json:"membresiaNo"`
	Name   *string `json:"nombre"`
	Email  *string `json:"correo"`
	State  string  `json:"estado"`
}

// MountLookup adds GET socios/{membresiaNo}, which also finds a member who is not active.
func MountLookup(routes gin.IRouter, reads *database.DB) {
	routes.GET("socios/:membresiaNo", func(c *gin.Context) {
		member, err := store.FindMember(reads.Read(c.Request.Context()), c.Param("membresiaNo"))
		if errors.Is(err, store.ErrNotFound) {
			err = envelope.ErrNoMember
		}
		if err != nil {
			envelope.Fail(c, err)
			return
		}
		found := card{member.Number, replace(nil, member.Name.String), replace(nil, member.Email.String), member.State}
		envelope.Succeed(c, envelope.Progress{Main: envelope.Consulted}, false, found)
	})
}
