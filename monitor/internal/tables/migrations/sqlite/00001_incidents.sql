-- +goose Up
-- The MySQL file explains the columns.
CREATE TABLE espejo_incidencias (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  firma TEXT UNIQUE,
  codigo TEXT NOT NULL,
  sujeto TEXT NOT NULL,
  causa TEXT NOT NULL,
  mensaje TEXT NOT NULL,
  contexto TEXT NOT NULL,
  veces INTEGER NOT NULL,
  abiertaEn INTEGER NOT NULL,
  ultimaEn INTEGER NOT NULL,
  reconocidaEn INTEGER NOT NULL,
  silenciadaHasta INTEGER NOT NULL,
  resueltaEn INTEGER NOT NULL,
  aviso TEXT NOT NULL,
  avisarEn INTEGER NOT NULL,
  avisadaEn INTEGER NOT NULL
);
CREATE INDEX espejo_incidencias_sujeto ON espejo_incidencias (resueltaEn, sujeto);
CREATE INDEX espejo_incidencias_aviso ON espejo_incidencias (aviso, codigo, avisarEn);
CREATE INDEX espejo_incidencias_abiertaEn ON espejo_incidencias (abiertaEn);

CREATE TABLE espejo_incidencias_turno (id INTEGER PRIMARY KEY);
INSERT INTO espejo_incidencias_turno (id) VALUES (1);

CREATE TABLE espejo_incidencias_remitentes (
  remitente TEXT NOT NULL PRIMARY KEY,
  numero INTEGER NOT NULL,
  vistoEn INTEGER NOT NULL
);

CREATE TABLE espejo_incidencias_silencios (
  codigo TEXT NOT NULL,
  sujeto TEXT NOT NULL,
  hasta INTEGER NOT NULL,
  PRIMARY KEY (codigo, sujeto)
);

CREATE TABLE espejo_avisos (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  canal TEXT NOT NULL,
  destino TEXT NOT NULL,
  asunto TEXT NOT NULL,
  texto TEXT NOT NULL,
  html TEXT NOT NULL,
  identificador TEXT NOT NULL,
  creadoEn TEXT NOT NULL,
  intentarEn TEXT NOT NULL,
  leaseHasta TEXT NOT NULL,
  rechazado INTEGER NOT NULL DEFAULT 0,
  fallo TEXT NOT NULL DEFAULT ''
);
CREATE INDEX espejo_avisos_canal ON espejo_avisos (canal, intentarEn);
