-- +goose NO TRANSACTION
-- +goose Up
-- One row, id 1, while the club uses the desk agent: its last check-in.
CREATE TABLE IF NOT EXISTS espejo_enlace (
  id      int         NOT NULL PRIMARY KEY,
  vistoEn datetime(6) NOT NULL,
  estado  mediumtext  NOT NULL
) ENGINE=InnoDB CHARSET=utf8mb4;
