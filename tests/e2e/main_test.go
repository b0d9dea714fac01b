// Package e2e tests Espejo's real programs from outside, with the services together and apart.
// Every exchange through the rig's client is checked against docs/openapi.yaml.
package e2e

import (
	"log"
	"testing"

	"github.com/espejo-replica/espejo/tests/rig"
)

func TestMain(m *testing.M) {
	checker, err := newConformance(rig.HTTP.Transport)
	if err != nil {
		log.Fatal(err)
	}
	rig.HTTP.Transport = checker
	rig.Main(m)
	// A test that expects some calls to be cut would take a breach for one of those.
	if breach := checker.first.Load(); breach != nil {
		log.Fatal("FAIL: ", *breach)
	}
}
