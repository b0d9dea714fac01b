-- +goose Up
-- The MySQL file says what these are for.

CREATE TABLE IF NOT EXISTS espejo_correcciones (
  txVenta     INTEGER NOT NULL,
  numero      INTEGER NOT NULL,
  tx          INTEGER NOT NULL,
  integracion TEXT,
  idExterno   TEXT,
  PRIMARY KEY (txVenta, numero),
  UNIQUE (integracion, idExterno)
) WITHOUT ROWID;

CREATE INDEX IF NOT EXISTS ix_puntos_membresia ON espejo_puntos (idMembresia, tx);
