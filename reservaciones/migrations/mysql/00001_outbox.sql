-- +goose NO TRANSACTION
-- +goose Up
-- One row, id 1: when the private system last polled, in Unix seconds; 0 is never.
CREATE TABLE IF NOT EXISTS espejo_sondeo (
  id     int    NOT NULL PRIMARY KEY,
  ultimo bigint NOT NULL DEFAULT 0
) ENGINE=InnoDB;
INSERT IGNORE INTO espejo_sondeo (id) VALUES (1);
