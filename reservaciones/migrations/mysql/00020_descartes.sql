-- +goose Up
-- When a person discarded a held snapshot, in Unix seconds. It is kept until the monitor has surely heard.
CREATE TABLE IF NOT EXISTS espejo_retenidas_descartes (
  idReservacionPrivado int    NOT NULL PRIMARY KEY,
  fecha                bigint NOT NULL
) ENGINE=InnoDB;
