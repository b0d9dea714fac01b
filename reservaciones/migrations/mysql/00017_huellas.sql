-- +goose NO TRANSACTION
-- +goose Up
-- A digest of each reservation that the front desk masters, as Espejo left it at a version. The version is -1 once
-- the private id was freed. versionOlvidada is the one that a rewind forgot, until the next snapshot.
CREATE TABLE IF NOT EXISTS espejo_huellas (
  idReservacionPrivado int    NOT NULL PRIMARY KEY,
  version              int    NOT NULL,
  huella               bigint NOT NULL,
  idMembresia          int    NOT NULL,
  salida               int    NOT NULL, -- 20270315
  versionOlvidada      int    NOT NULL
) ENGINE=InnoDB;

-- The version at which a reservation was found edited, or -1 once that ended. reparaciones counts
-- its repairs in the day up to reparadaEn, which is in Unix seconds.
CREATE TABLE IF NOT EXISTS espejo_derivas (
  idReservacionPrivado int    NOT NULL PRIMARY KEY,
  version              int    NOT NULL,
  reparaciones         int    NOT NULL DEFAULT 0,
  reparadaEn           bigint NOT NULL DEFAULT 0
) ENGINE=InnoDB;
