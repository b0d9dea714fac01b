module github.com/espejo-replica/espejo/deploy

go 1.26.0

require github.com/espejo-replica/espejo/internal v0.1.0

replace github.com/espejo-replica/espejo/internal => ../internal

require github.com/espejo-replica/espejo/canonicalizer v0.1.0

replace github.com/espejo-replica/espejo/canonicalizer => ../canonicalizer

require github.com/espejo-replica/espejo/gateway/client v0.1.0

replace github.com/espejo-replica/espejo/gateway/client => ../gateway/client

require github.com/espejo-replica/espejo/gateway v0.1.0

replace github.com/espejo-replica/espejo/gateway => ../gateway

require github.com/espejo-replica/espejo/reservaciones v0.1.0

replace github.com/espejo-replica/espejo/reservaciones => ../reservaciones

require github.com/espejo-replica/espejo/catalogos v0.1.0

replace github.com/espejo-replica/espejo/catalogos => ../catalogos

require github.com/espejo-replica/espejo/monitor v0.1.0

require (
	github.com/Shopify/toxiproxy/v2 v2.11.0 // indirect
	github.com/beorn7/perks v1.0.1 // indirect
	github.com/cespare/xxhash/v2 v2.3.0 // indirect
	github.com/emersion/go-sasl v0.0.0-20241020182733-b788ff22d5a6 // indirect
	github.com/emersion/go-smtp v0.26.0 // indirect
	github.com/getkin/kin-openapi v0.153.0
	github.com/gorilla/mux v1.8.1 // indirect
	github.com/mattn/go-colorable v0.1.13 // indirect
	github.com/mattn/go-isatty v0.0.24 // indirect
	github.com/mitchellh/colorstring v0.0.0-20190213212951-d06e56a500db // indirect
	github.com/munnerz/goautoneg v0.0.0-20191010083416-a7dc8b61c822 // indirect
	github.com/prometheus/client_golang v1.25.0 // indirect
	github.com/prometheus/client_model v0.6.3 // indirect
	github.com/prometheus/common v0.72.0 // indirect
	github.com/prometheus/procfs v0.23.0 // indirect
	github.com/rivo/uniseg v0.4.7 // indirect
	github.com/rs/xid v1.5.0 // indirect
	github.com/rs/zerolog v1.33.0 // indirect
	github.com/schollz/progressbar/v3 v3.19.1 // indirect
	golang.org/x/sys v0.50.0 // indirect
	golang.org/x/term v0.44.0 // indirect
	google.golang.org/protobuf v1.36.12 // indirect
	gopkg.in/tomb.v1 v1.0.0-20141024135613-dd632973f1e7 // indirect
)

replace github.com/espejo-replica/espejo/monitor => ../monitor
