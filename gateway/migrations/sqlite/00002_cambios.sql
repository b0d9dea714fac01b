-- +goose Up
-- The MySQL file says what the column is for.
ALTER TABLE espejo_integraciones ADD cambios INTEGER NOT NULL DEFAULT 0;
