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

replace github.com/espejo-replica/espejo/monitor => ../monitor
