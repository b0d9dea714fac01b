-- +goose NO TRANSACTION
-- +goose Up
-- Counts the times that an integration was suspended or resumed, so that a restore can be told from a change.
SET @ddl = IF(NOT EXISTS (SELECT 1 FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = 'espejo_integraciones' AND COLUMN_NAME = 'cambios'),
  'ALTER TABLE espejo_integraciones ADD cambios int NOT NULL DEFAULT 0', 'DO 0');
PREPARE ddl FROM @ddl;
EXECUTE ddl;
