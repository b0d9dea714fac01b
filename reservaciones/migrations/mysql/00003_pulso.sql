-- +goose Up
-- The service writes and deletes a row here every few seconds, to know that it can write.
CREATE TABLE IF NOT EXISTS espejo_reservaciones_pulso (
  id      bigint     NOT NULL PRIMARY KEY,
  relleno mediumblob NOT NULL
) ENGINE=InnoDB;
