-- +goose Up
-- One row, id 1: the last hash that Espejo itself sealed, and the ids of the headers that it lacked.
CREATE TABLE IF NOT EXISTS espejo_catalogos_sello (
  id       INTEGER PRIMARY KEY,
  hash     TEXT NOT NULL,
  ausentes TEXT NOT NULL
);
