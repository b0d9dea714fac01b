// Package compat checks that what earlier releases stored still opens, and that the manual matches the code.
package compat

import (
	"flag"
	"testing"

	"github.com/espejo-replica/espejo/internal/dbtest"
)

var store = flag.String("store", "", "save today's databases as this new `folder` of testdata, such as format-2")

func TestMain(m *testing.M) { dbtest.Main(m) }
