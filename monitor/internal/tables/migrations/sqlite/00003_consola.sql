-- +goose Up
-- The MySQL file explains the columns.
CREATE TABLE IF NOT EXISTS espejo_consola_salidas (
  sesion TEXT NOT NULL PRIMARY KEY,
  hasta  INTEGER NOT NULL
);

CREATE TABLE IF NOT EXISTS espejo_consola_acciones (
  clave     TEXT NOT NULL PRIMARY KEY,
  hechaEn   INTEGER NOT NULL,
  tono      TEXT NOT NULL,
  resultado TEXT NOT NULL,
  destino   TEXT NOT NULL
);
