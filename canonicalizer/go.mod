module github.com/espejo-replica/espejo/canonicalizer

go 1.13
