-- +goose Up
-- The rows that each apply wrote, a few hundred of one list and action to a record. fecha is in Unix microseconds.
CREATE TABLE IF NOT EXISTS espejo_catalogos_historial (
  id       INTEGER PRIMARY KEY AUTOINCREMENT,
  fecha    INTEGER NOT NULL,
  origen   TEXT    NOT NULL,
  operador TEXT    NOT NULL,
  hash     TEXT    NOT NULL,
  catalogo TEXT    NOT NULL,
  accion   TEXT    NOT NULL,
  filas    TEXT    NOT NULL
);
CREATE INDEX IF NOT EXISTS ix_catalogos_historial_fecha ON espejo_catalogos_historial (fecha);

-- The sealed catalogue, a few hundred rows of one list to a part. Part 0 has no rows, and its suma is the catalogue's hash.
CREATE TABLE IF NOT EXISTS espejo_catalogos_copia (
  parte    INTEGER PRIMARY KEY,
  fecha    INTEGER NOT NULL,
  suma     TEXT    NOT NULL,
  catalogo TEXT    NOT NULL,
  filas    TEXT    NOT NULL
);
