-- +goose Up
-- The Monday of each week whose summary was sent.
CREATE TABLE IF NOT EXISTS espejo_resumenes (
  semana TEXT NOT NULL PRIMARY KEY
);
