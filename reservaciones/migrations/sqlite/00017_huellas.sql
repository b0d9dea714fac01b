-- +goose Up
-- The MySQL file says what all this is for.
CREATE TABLE espejo_huellas (
  idReservacionPrivado INTEGER NOT NULL PRIMARY KEY,
  version              INTEGER NOT NULL,
  huella               INTEGER NOT NULL,
  idMembresia          INTEGER NOT NULL,
  salida               INTEGER NOT NULL,
  versionOlvidada      INTEGER NOT NULL
);

CREATE TABLE espejo_derivas (
  idReservacionPrivado INTEGER NOT NULL PRIMARY KEY,
  version              INTEGER NOT NULL,
  reparaciones         INTEGER NOT NULL DEFAULT 0,
  reparadaEn           INTEGER NOT NULL DEFAULT 0
);
