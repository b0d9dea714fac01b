module github.com/espejo-replica/espejo/monitor

go 1.26.0

require github.com/espejo-replica/espejo/internal v0.1.0

replace github.com/espejo-replica/espejo/internal => ../internal
