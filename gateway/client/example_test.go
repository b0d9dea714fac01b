package client_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"

	"github.com/espejo-replica/espejo/gateway/client"
)

func ExampleActionFor() {
	gateway := httptest.NewServer(reply(409, "maestria_portal"))
	c, err := client.New(client.Config{URL: gateway.URL, Secret: "shared secret"})
	if err != nil {
		log.Fatal(err)
	}
	defer gateway.Close()

	request := client.Request{Method: "POST", Path: "/reservaciones/replicacion/entrante", Body: []byte(`{}`)}
	_, err = c.Call(context.Background(), request, nil)
	fmt.Println(client.ActionFor(err))
	// Output: retry
}
