-- +goose Up
-- The MySQL file says what the columns are for.
ALTER TABLE espejo_retenidas ADD codigo TEXT NOT NULL DEFAULT '';
ALTER TABLE espejo_retenidas ADD veces INTEGER NOT NULL DEFAULT 1;
UPDATE espejo_retenidas SET codigo = CASE motivo WHEN 'membresia_no_localizada' THEN 'R4' WHEN 'catalogo_desconocido' THEN 'R9'
  WHEN 'membresia_distinta' THEN 'E2' ELSE 'E15' END WHERE codigo = '';

DROP INDEX ix_nota_resolver;
ALTER TABLE espejo_retenidas_notas DROP porResolver;
DROP INDEX ix_solicitud_vigilada;
ALTER TABLE espejo_solicitudes DROP vigilada;
CREATE INDEX ix_solicitud_cierre ON espejo_solicitudes (fechaCierre);
