-- +goose Up
CREATE TABLE IF NOT EXISTS espejo_integraciones (
  id varbinary(32) NOT NULL PRIMARY KEY,
  nombre varbinary(400) NOT NULL,
  suspendida tinyint NOT NULL DEFAULT 0,
  UNIQUE KEY espejo_integraciones_nombre (nombre)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;

CREATE TABLE IF NOT EXISTS espejo_claves (
  id varbinary(32) NOT NULL PRIMARY KEY,
  integracion varbinary(32) NOT NULL,
  hash varbinary(64) NOT NULL,
  publica tinyint NOT NULL,
  scopes varchar(200) NOT NULL,
  origenes mediumtext NOT NULL,
  creada varchar(25) NOT NULL,
  revocada varchar(25) NOT NULL DEFAULT '',
  UNIQUE KEY espejo_claves_hash (hash),
  CONSTRAINT espejo_claves_integracion FOREIGN KEY (integracion) REFERENCES espejo_integraciones (id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;
