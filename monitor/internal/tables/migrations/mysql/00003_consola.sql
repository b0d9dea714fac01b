-- +goose Up
-- A bigint time is Unix milliseconds.
CREATE TABLE IF NOT EXISTS espejo_consola_salidas (
  sesion varbinary(64) NOT NULL PRIMARY KEY,
  hasta  bigint        NOT NULL COMMENT 'when the session would have expired'
) ENGINE=InnoDB COMMENT 'the sessions that were ended with Salir';

CREATE TABLE IF NOT EXISTS espejo_consola_acciones (
  clave     varbinary(64) NOT NULL PRIMARY KEY COMMENT 'a digest of the session and the form',
  hechaEn   bigint        NOT NULL,
  tono      varbinary(16) NOT NULL COMMENT 'empty while the action runs',
  resultado text          NOT NULL,
  destino   text          NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
