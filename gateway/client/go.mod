module github.com/espejo-replica/espejo/gateway/client

go 1.26.0

require github.com/espejo-replica/espejo/canonicalizer v0.1.0

replace github.com/espejo-replica/espejo/canonicalizer => ../../canonicalizer
