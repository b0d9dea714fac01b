-- +goose NO TRANSACTION
-- +goose Up
-- A held snapshot has the code of its incident, and the times that its reservation was refused.
-- MySQL lacks IF EXISTS in ALTER, so each one is prepared only if it is still to do.
SET @ddl = IF(NOT EXISTS (SELECT 1 FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = 'espejo_retenidas' AND COLUMN_NAME = 'codigo'),
  'ALTER TABLE espejo_retenidas ADD codigo varchar(8) NOT NULL DEFAULT '''', ADD veces bigint NOT NULL DEFAULT 1', 'DO 0');
PREPARE ddl FROM @ddl;
EXECUTE ddl;
UPDATE espejo_retenidas SET codigo = CASE motivo WHEN 'membresia_no_localizada' THEN 'R4' WHEN 'catalogo_desconocido' THEN 'R9'
  WHEN 'membresia_distinta' THEN 'E2' ELSE 'E15' END WHERE codigo = '';

-- What the monitor was told is no longer kept.
SET @ddl = IF(EXISTS (SELECT 1 FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = 'espejo_retenidas_notas' AND COLUMN_NAME = 'porResolver'),
  'ALTER TABLE espejo_retenidas_notas DROP porResolver', 'DO 0');
PREPARE ddl FROM @ddl;
EXECUTE ddl;
SET @ddl = IF(EXISTS (SELECT 1 FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = 'espejo_solicitudes' AND COLUMN_NAME = 'vigilada'),
  'ALTER TABLE espejo_solicitudes DROP vigilada', 'DO 0');
PREPARE ddl FROM @ddl;
EXECUTE ddl;
