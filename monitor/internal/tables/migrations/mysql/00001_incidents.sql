-- +goose Up
-- A bigint time is Unix milliseconds, and 0 is never.
CREATE TABLE IF NOT EXISTS espejo_incidencias (
  id bigint NOT NULL AUTO_INCREMENT PRIMARY KEY,
  firma varbinary(64) NULL COMMENT 'NULL once resolved',
  codigo varbinary(64) NOT NULL,
  sujeto varchar(400) NOT NULL,
  causa varchar(400) NOT NULL,
  mensaje text NOT NULL,
  contexto text NOT NULL,
  veces bigint NOT NULL,
  abiertaEn bigint NOT NULL,
  ultimaEn bigint NOT NULL,
  reconocidaEn bigint NOT NULL,
  silenciadaHasta bigint NOT NULL,
  resueltaEn bigint NOT NULL,
  aviso varbinary(16) NOT NULL COMMENT 'the notice that is owed, or empty',
  avisarEn bigint NOT NULL,
  avisadaEn bigint NOT NULL,
  UNIQUE KEY firma (firma),
  KEY sujeto (resueltaEn, sujeto),
  KEY aviso (aviso, codigo, avisarEn),
  KEY abiertaEn (abiertaEn)
) ENGINE=InnoDB ROW_FORMAT=DYNAMIC DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;

CREATE TABLE IF NOT EXISTS espejo_incidencias_turno (
  id int NOT NULL PRIMARY KEY
) ENGINE=InnoDB COMMENT 'whoever writes incidents locks this row first';
INSERT IGNORE INTO espejo_incidencias_turno (id) VALUES (1);

CREATE TABLE IF NOT EXISTS espejo_incidencias_remitentes (
  remitente varbinary(400) NOT NULL PRIMARY KEY,
  numero bigint NOT NULL COMMENT 'of the last batch stored',
  vistoEn bigint NOT NULL
) ENGINE=InnoDB ROW_FORMAT=DYNAMIC;

CREATE TABLE IF NOT EXISTS espejo_incidencias_silencios (
  codigo varbinary(400) NOT NULL,
  sujeto varbinary(400) NOT NULL,
  hasta bigint NOT NULL,
  PRIMARY KEY (codigo, sujeto)
) ENGINE=InnoDB ROW_FORMAT=DYNAMIC;

CREATE TABLE IF NOT EXISTS espejo_avisos (
  id bigint NOT NULL AUTO_INCREMENT PRIMARY KEY,
  canal varbinary(16) NOT NULL,
  destino varchar(400) NOT NULL,
  asunto text NOT NULL,
  texto mediumtext NOT NULL,
  html mediumtext NOT NULL,
  identificador varbinary(64) NOT NULL,
  creadoEn datetime(6) NOT NULL,
  intentarEn datetime(6) NOT NULL,
  leaseHasta datetime(6) NOT NULL,
  rechazado tinyint NOT NULL DEFAULT 0,
  fallo varchar(1000) NOT NULL DEFAULT '',
  KEY canal (canal, intentarEn)
) ENGINE=InnoDB ROW_FORMAT=DYNAMIC DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
