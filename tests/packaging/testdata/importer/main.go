// Command importer is another team's program: importer URL SECRET GOLDEN_FILE CATALOGUE_FILE.
// It prints the first file's hash, sends the second, and prints the hash that the portal sealed.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/espejo-replica/espejo/canonicalizer"
	"github.com/espejo-replica/espejo/gateway/client"
	"github.com/espejo-replica/espejo/gateway/client/catalogos"
	_ "github.com/espejo-replica/espejo/gateway/client/reservaciones"
)

func main() {
	fmt.Println(must(canonicalizer.Parse(must(os.ReadFile(os.Args[3])))).Hash())

	portal := must(client.New(client.Config{URL: os.Args[1], Secret: os.Args[2]}))
	snapshot := must(catalogos.ParseSnapshot(must(os.ReadFile(os.Args[4]))))
	fmt.Println(must(catalogos.Apply(context.Background(), portal, snapshot, catalogos.Options{})).Hash)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
