-- +goose Up
-- Incidents on their way to the monitor. Each is written in the transaction that caused it.
CREATE TABLE IF NOT EXISTS espejo_catalogos_reportes (
  id       bigint     NOT NULL AUTO_INCREMENT PRIMARY KEY,
  creadoEn datetime   NOT NULL,
  lote     mediumtext NOT NULL
) ENGINE=InnoDB CHARSET=utf8mb4;
