// Package canonicalizer gives a club's catalogues (room types, packages, extras and their prices)
// one canonical form and one SHA-256 hash, byte for byte those that PHP 8.2 computes. Two systems
// hold the same catalogues exactly when their hashes are equal, however their drivers spell the
// values and in whatever order the rows come.
//
// A [Snapshot] comes from JSON ([Parse], or [Strict] for untrusted input), from database/sql rows
// ([FromSQL]) or from Go values ([Builder]). [Diff] lists the rows in which two of them differ.
//
// The contracts are frozen: the same input gives the same hash in every release.
package canonicalizer
