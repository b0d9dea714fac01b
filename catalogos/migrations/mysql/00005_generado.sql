-- +goose NO TRANSACTION
-- +goose Up
-- When the front desk made the sealed snapshot, in Unix microseconds; 0 is unknown.
SET @ddl = IF(NOT EXISTS (SELECT 1 FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = 'espejo_catalogos_sello' AND COLUMN_NAME = 'generadoEn'),
  'ALTER TABLE espejo_catalogos_sello ADD generadoEn bigint NOT NULL DEFAULT 0', 'DO 0');
PREPARE ddl FROM @ddl;
EXECUTE ddl;
