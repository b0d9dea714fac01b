-- +goose Up
-- The newest refused snapshot of each reservation. espera names what it waits for, and turno changes
-- with every write. desde and recibida are in Unix seconds. The indexes keep scans away from cuerpo.
CREATE TABLE IF NOT EXISTS espejo_retenidas (
  idReservacionPrivado INTEGER PRIMARY KEY,
  replicaVersion       INTEGER NOT NULL,
  reservacionNo        INTEGER,
  membresiaNo          TEXT NOT NULL,
  motivo               TEXT NOT NULL,
  mensaje              TEXT NOT NULL,
  espera               TEXT NOT NULL,
  desde                INTEGER NOT NULL,
  recibida             INTEGER NOT NULL,
  turno                INTEGER NOT NULL,
  cuerpo               BLOB NOT NULL
);
CREATE INDEX IF NOT EXISTS ix_retenida_espera ON espejo_retenidas (espera, recibida);
CREATE INDEX IF NOT EXISTS ix_retenida_motivo ON espejo_retenidas (motivo, recibida, replicaVersion);
CREATE INDEX IF NOT EXISTS ix_retenida_folio ON espejo_retenidas (reservacionNo);

-- What outlasts a held snapshot: the version that was applied from it, the highest that came
-- malformed, and whether its incidents are still to be resolved.
CREATE TABLE IF NOT EXISTS espejo_retenidas_notas (
  idReservacionPrivado INTEGER PRIMARY KEY,
  versionAplicada      INTEGER NOT NULL,
  versionMalformada    INTEGER NOT NULL,
  porResolver          INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS ix_nota_resolver ON espejo_retenidas_notas (porResolver);
