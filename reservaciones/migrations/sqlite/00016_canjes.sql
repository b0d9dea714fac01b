-- +goose Up
-- The MySQL file says what all this is for.
ALTER TABLE espejo_puntos ADD tipo TEXT NOT NULL DEFAULT 'VENTA';
ALTER TABLE espejo_puntos ADD idMembresiaDestino INTEGER;
UPDATE espejo_puntos SET tipo = CASE WHEN txAjustada IS NOT NULL THEN 'AJUSTE' ELSE 'DEVOLUCION' END WHERE tipo = 'VENTA' AND idExterno IS NULL;

CREATE TABLE espejo_canjes (
  integracion TEXT    NOT NULL,
  idExterno   TEXT    NOT NULL,
  tx          INTEGER NOT NULL,
  PRIMARY KEY (integracion, idExterno)
) WITHOUT ROWID;
