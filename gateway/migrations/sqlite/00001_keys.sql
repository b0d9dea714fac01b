-- +goose Up
CREATE TABLE IF NOT EXISTS espejo_integraciones (
  id TEXT NOT NULL PRIMARY KEY,
  nombre TEXT NOT NULL UNIQUE,
  suspendida INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE IF NOT EXISTS espejo_claves (
  id TEXT NOT NULL PRIMARY KEY,
  integracion TEXT NOT NULL REFERENCES espejo_integraciones (id),
  hash TEXT NOT NULL UNIQUE,
  publica INTEGER NOT NULL,
  scopes TEXT NOT NULL,
  origenes TEXT NOT NULL,
  creada TEXT NOT NULL,
  revocada TEXT NOT NULL DEFAULT ''
);
