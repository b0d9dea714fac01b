-- +goose Up
-- The last that each copy of a service said of itself, as JSON. vistoEn is on the database's clock.
CREATE TABLE IF NOT EXISTS espejo_presencia (
  servicio varbinary(32) NOT NULL,
  copia    varbinary(32) NOT NULL,
  vistoEn  datetime(6)   NOT NULL,
  estado   text          NOT NULL,
  PRIMARY KEY (servicio, copia)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;

-- One row, id 1: the random key with which every copy of the monitor signs the console's cookies.
CREATE TABLE IF NOT EXISTS espejo_consola_clave (
  id    int           NOT NULL PRIMARY KEY,
  clave varbinary(64) NOT NULL
) ENGINE=InnoDB;
