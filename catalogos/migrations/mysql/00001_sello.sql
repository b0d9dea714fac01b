-- +goose Up
-- One row, id 1: the last hash that Espejo itself sealed, and the ids of the headers that it lacked.
CREATE TABLE IF NOT EXISTS espejo_catalogos_sello (
  id       int      NOT NULL PRIMARY KEY,
  hash     char(64) NOT NULL,
  ausentes longtext NOT NULL
) ENGINE=InnoDB CHARSET=utf8mb4;
