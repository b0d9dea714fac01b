-- +goose Up
-- The rows that each apply wrote, a few hundred of one list and action to a record. fecha is in Unix microseconds.
CREATE TABLE IF NOT EXISTS espejo_catalogos_historial (
  id       bigint      NOT NULL AUTO_INCREMENT PRIMARY KEY,
  fecha    bigint      NOT NULL,
  origen   varchar(20) NOT NULL,
  operador text        NOT NULL,
  hash     char(64)    NOT NULL,
  catalogo varchar(40) NOT NULL,
  accion   varchar(20) NOT NULL,
  filas    longtext    NOT NULL,
  KEY ix_catalogos_historial_fecha (fecha)
) ENGINE=InnoDB CHARSET=utf8mb4;

-- The sealed catalogue, a few hundred rows of one list to a part. Part 0 has no rows, and its suma is the catalogue's hash.
CREATE TABLE IF NOT EXISTS espejo_catalogos_copia (
  parte    int         NOT NULL PRIMARY KEY,
  fecha    bigint      NOT NULL,
  suma     char(64)    NOT NULL,
  catalogo varchar(40) NOT NULL,
  filas    longtext    NOT NULL
) ENGINE=InnoDB CHARSET=utf8mb4;
