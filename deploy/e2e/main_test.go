// Package e2e tests Espejo's real programs from outside, with the services together and apart.
package e2e

import (
	"testing"

	"github.com/espejo-replica/espejo/internal/dbtest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }
