-- +goose Up
-- The MySQL file says what each table is for.
CREATE TABLE espejo_presencia (
  servicio TEXT NOT NULL,
  copia    TEXT NOT NULL,
  vistoEn  TEXT NOT NULL,
  estado   TEXT NOT NULL,
  PRIMARY KEY (servicio, copia)
) WITHOUT ROWID;

CREATE TABLE espejo_consola_clave (
  id    INTEGER PRIMARY KEY,
  clave TEXT    NOT NULL
);
