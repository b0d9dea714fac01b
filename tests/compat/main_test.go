// Package compat holds each release to the earlier ones: what programs were written against is
// still there, and what was stored still opens.
package compat

import (
	"flag"
	"testing"

	"github.com/espejo-replica/espejo/internal/dbtest"
)

var (
	record = flag.Bool("record", false, "add what is newly public to testdata/surface.txt")
	store  = flag.String("store", "", "save today's databases as this new `folder` of testdata, such as format-2")
)

func TestMain(m *testing.M) { dbtest.Main(m) }
