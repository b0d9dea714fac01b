module github.com/espejo-replica/espejo/gateway/client

go 1.23.0

require (
	github.com/cenkalti/backoff/v5 v5.0.3
	github.com/espejo-replica/espejo/canonicalizer v0.0.0-20261226092503-60083b27732a
	github.com/sony/gobreaker/v2 v2.4.0
	github.com/stretchr/testify v1.12.1
)

require go.yaml.in/yaml/v3 v3.0.6 // indirect

replace github.com/espejo-replica/espejo/canonicalizer => ../../canonicalizer
