-- +goose Up
-- The highest ids that the front desk has seen, and when, by the database's clock. Polls raise row 1.
-- Each other row is a restore: the ids that had been handed out, and those that the restored database knew of.
-- A dump loads its tables by name, so this one comes after the incidents, and an E14 raised meanwhile is not undone.
CREATE TABLE IF NOT EXISTS espejo_vistos (
  id                    bigint      NOT NULL PRIMARY KEY,
  idReservacion         bigint      NOT NULL,
  idReplicacion         bigint      NOT NULL,
  fecha                 datetime(6) NOT NULL,
  idReservacionRespaldo bigint      NOT NULL,
  idReplicacionRespaldo bigint      NOT NULL
) ENGINE=InnoDB;
