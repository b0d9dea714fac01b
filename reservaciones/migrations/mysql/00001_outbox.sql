-- +goose NO TRANSACTION
-- +goose Up
-- One row, id 1: when the private system last polled, by the database's clock.
CREATE TABLE IF NOT EXISTS espejo_sondeo (
  id     int         NOT NULL PRIMARY KEY,
  ultimo datetime(6) NULL
) ENGINE=InnoDB;
INSERT IGNORE INTO espejo_sondeo (id) VALUES (1);

-- What commands have to tell the monitor, until a running service passes it on.
CREATE TABLE IF NOT EXISTS espejo_aviso (
  id     bigint NOT NULL AUTO_INCREMENT PRIMARY KEY,
  evento text   NOT NULL
) ENGINE=InnoDB CHARSET=utf8mb4;
