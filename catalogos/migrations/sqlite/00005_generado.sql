-- +goose Up
-- The MySQL file says what the column is for.
ALTER TABLE espejo_catalogos_sello ADD generadoEn INTEGER NOT NULL DEFAULT 0;
