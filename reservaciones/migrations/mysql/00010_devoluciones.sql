-- +goose Up
-- Each refund or adjustment of a till sale, and its entry in espejo_puntos. A refund has the till's key.
-- Two that take the same numero conflict even on different nodes of a cluster, where locks do not reach.
CREATE TABLE IF NOT EXISTS espejo_correcciones (
  txVenta     bigint         NOT NULL,
  numero      int            NOT NULL,
  tx          bigint         NOT NULL,
  integracion varbinary(64)  NULL,
  idExterno   varbinary(400) NULL,
  PRIMARY KEY (txVenta, numero),
  UNIQUE KEY uk_correccion_externo (integracion, idExterno)
) ENGINE=InnoDB;

-- An index, unlike a table beside the ledger, also covers what an older version goes on writing.
-- MySQL lacks IF NOT EXISTS here, and reads the comment as one: run twice, it makes a harmless twin under another name.
ALTER TABLE espejo_puntos ADD INDEX /*M! IF NOT EXISTS idMembresia */ (idMembresia, tx);
