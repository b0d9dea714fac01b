-- +goose NO TRANSACTION
-- +goose Up
-- The newest refused snapshot of each reservation. espera names what it waits for, and turno changes
-- with every write. desde and recibida are in Unix seconds. The indexes keep scans away from cuerpo.
CREATE TABLE IF NOT EXISTS espejo_retenidas (
  idReservacionPrivado int            NOT NULL PRIMARY KEY,
  replicaVersion       int            NOT NULL,
  reservacionNo        int            NULL,
  membresiaNo          mediumtext     NOT NULL,
  motivo               varchar(40)    NOT NULL,
  mensaje              text           NOT NULL,
  espera               varbinary(255) NOT NULL,
  desde                bigint         NOT NULL,
  recibida             bigint         NOT NULL,
  turno                bigint         NOT NULL,
  cuerpo               longblob       NOT NULL,
  KEY ix_retenida_espera (espera, recibida),
  KEY ix_retenida_motivo (motivo, recibida, replicaVersion),
  KEY ix_retenida_folio (reservacionNo)
) ENGINE=InnoDB CHARSET=utf8mb4;

-- What outlasts a held snapshot: the version that was applied from it, the highest that came
-- malformed, and whether its incidents are still to be resolved.
CREATE TABLE IF NOT EXISTS espejo_retenidas_notas (
  idReservacionPrivado int     NOT NULL PRIMARY KEY,
  versionAplicada      int     NOT NULL,
  versionMalformada    int     NOT NULL,
  porResolver          tinyint NOT NULL,
  KEY ix_nota_resolver (porResolver)
) ENGINE=InnoDB;
