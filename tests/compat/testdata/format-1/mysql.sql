/*M!999999\- enable the sandbox mode */ 

/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;
/*!40101 SET @OLD_CHARACTER_SET_RESULTS=@@CHARACTER_SET_RESULTS */;
/*!40101 SET @OLD_COLLATION_CONNECTION=@@COLLATION_CONNECTION */;
/*!40101 SET NAMES utf8mb4 */;
/*!40103 SET @OLD_TIME_ZONE=@@TIME_ZONE */;
/*!40103 SET TIME_ZONE='+00:00' */;
/*!40014 SET @OLD_UNIQUE_CHECKS=@@UNIQUE_CHECKS, UNIQUE_CHECKS=0 */;
/*!40014 SET @OLD_FOREIGN_KEY_CHECKS=@@FOREIGN_KEY_CHECKS, FOREIGN_KEY_CHECKS=0 */;
/*!40101 SET @OLD_SQL_MODE=@@SQL_MODE, SQL_MODE='NO_AUTO_VALUE_ON_ZERO' */;
/*!40111 SET @OLD_SQL_NOTES=@@SQL_NOTES, SQL_NOTES=0 */;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_avisos` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `canal` varbinary(16) NOT NULL,
  `destino` varchar(400) NOT NULL,
  `asunto` text NOT NULL,
  `texto` mediumtext NOT NULL,
  `html` mediumtext NOT NULL,
  `identificador` varbinary(64) NOT NULL,
  `creadoEn` datetime(6) NOT NULL,
  `intentarEn` datetime(6) NOT NULL,
  `leaseHasta` datetime(6) NOT NULL,
  `rechazado` tinyint(4) NOT NULL DEFAULT 0,
  `fallo` varchar(1000) NOT NULL DEFAULT '',
  PRIMARY KEY (`id`),
  KEY `canal` (`canal`,`intentarEn`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_avisos` VALUES
(1,'correo','sistemas@example.com','[Espejo] R4 · El socio no existe en el portal (700)','Necesita atención\n\nR4 · El socio no existe en el portal\n\nQué hacer:\n1. Dé de alta la membresía en el portal, o corrija su número en el sistema privado.\n2. Vuelva a enviar la reservación desde el sistema privado. El aviso se cierra solo cuando se aplica.\n\nQué pasó:\n* 700 (entrante)\n  No se aplicó la reservación 700 (folio 70412) del sistema privado. La membresía 9999 no existe en el portal.\n  idReservacionPrivado: 700\n  membresiaNo: 9999\n  motivo: membresia_no_localizada\n  replicaVersion: 3\n  Incidencia #1, desde el 25/12/2026 16:24.\n\nTodas están en la consola de Espejo y en «espejo incidents list».\nPara no recibir recordatorios de una, reconózcala: «espejo incidents ack 1».\n','<!doctype html>\n<html lang=\"es\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>[Espejo] R4 · El socio no existe en el portal (700)</title>\n</head>\n<body style=\"margin:0;padding:12px;background:#f2f4f7\">\n<div style=\"max-width:600px;margin:0 auto;background:#fff;color:#1d2939;border-radius:8px;font:16px/1.45 -apple-system,\'Segoe UI\',Roboto,Arial,sans-serif;word-break:break-word;overflow-wrap:anywhere\">\n<div style=\"padding:12px 16px;background:#b42318;color:#fff;font-weight:bold;border-radius:8px 8px 0 0\">Necesita atención</div>\n<div style=\"padding:16px;border-bottom:1px solid #d0d5dd\">\n<h2 style=\"margin:0;font-size:19px;line-height:1.3\">R4 · El socio no existe en el portal</h2>\n<div style=\"margin-top:12px;padding:12px;background:#f2f4f7;border-radius:6px\"><b>Qué hacer</b>\n<ol style=\"margin:4px 0 0;padding-left:22px\"><li style=\"margin-top:4px\">Dé de alta la membresía en el portal, o corrija su número en el sistema privado.</li><li style=\"margin-top:4px\">Vuelva a enviar la reservación desde el sistema privado. El aviso se cierra solo cuando se aplica.</li></ol></div>\n<div style=\"margin-top:16px\"><b>Qué pasó</b></div>\n<div style=\"margin-top:10px;padding-left:10px;border-left:3px solid #b42318\">\n<b>700</b> <span style=\"color:#475467;font-size:14px\">(entrante)</span>\n<div style=\"white-space:pre-line\">No se aplicó la reservación 700 (folio 70412) del sistema privado. La membresía 9999 no existe en el portal.</div>\n<div style=\"color:#475467;font-size:14px\">idReservacionPrivado: 700<br>membresiaNo: 9999<br>motivo: membresia_no_localizada<br>replicaVersion: 3<br>Incidencia #1, desde el 25/12/2026 16:24.</div>\n</div>\n</div>\n<div style=\"padding:16px;color:#475467;font-size:14px\">Todas están en la consola de Espejo y en «espejo incidents list». Para no recibir recordatorios de una, reconózcala: «espejo incidents ack 1».</div>\n</div>\n</body>\n</html>\n','LR47R3AGUUFIPAYLO5XLCZO7MP','2026-12-25 16:24:51.052254','2026-12-25 16:24:53.054285','2026-12-25 16:24:51.054285',0,'cannot connect to the mail server at 127.0.0.1:22438: dial tcp 127.0.0.1:22438: connect: connection refused; check MAIL_HOST, MAIL_PORT and the firewall');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_catalogos_migraciones` (
  `id` bigint(20) unsigned NOT NULL AUTO_INCREMENT,
  `version_id` bigint(20) NOT NULL,
  `is_applied` tinyint(1) NOT NULL,
  `tstamp` datetime DEFAULT current_timestamp(),
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_catalogos_migraciones` VALUES
(1,0,1,'2026-12-25 16:24:49'),
(2,1,1,'2026-12-25 16:24:49');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_catalogos_sello` (
  `id` int(11) NOT NULL,
  `hash` char(64) NOT NULL,
  `ausentes` longtext NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_catalogos_sello` VALUES
(1,'617afef1b55db97c83d84d68640abb06508248415255724183129e3adda8207e','{\"extra\":[2]}');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_claves` (
  `id` varbinary(32) NOT NULL,
  `integracion` varbinary(32) NOT NULL,
  `hash` varbinary(64) NOT NULL,
  `publica` tinyint(4) NOT NULL,
  `scopes` varchar(200) NOT NULL,
  `origenes` mediumtext NOT NULL,
  `creada` varchar(25) NOT NULL,
  `revocada` varchar(25) NOT NULL DEFAULT '',
  PRIMARY KEY (`id`),
  UNIQUE KEY `espejo_claves_hash` (`hash`),
  KEY `espejo_claves_integracion` (`integracion`),
  CONSTRAINT `espejo_claves_integracion` FOREIGN KEY (`integracion`) REFERENCES `espejo_integraciones` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_claves` VALUES
('key_1686c92d54fe','429a2974dadbfd96fe1e46dff0eea734','6025bdc937dba86e2e135067f4363b303d97773a511cf1c858b893896727278b',0,'catalogo,reservaciones,pagos,tx','','2026-12-25T22:24:49Z',''),
('key_63833e7877c7','52bc0d251d8727f100b9890a495c33ef','948c6f3aee438db2542f0e9e9b15deb98da1731cbf4a83661a8864eec27c7416',0,'catalogo,reservaciones,pagos,tx','','2026-12-25T22:24:49Z',''),
('key_e0741fd98dbb','52bc0d251d8727f100b9890a495c33ef','51c187ae3e7dbe7b94cc60c364b6640f9da136fddc04445501910698b54d34da',0,'catalogo,reservaciones,pagos,tx','','2026-12-25T22:24:49Z','2026-12-25T22:24:49Z');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_gateway_migraciones` (
  `id` bigint(20) unsigned NOT NULL AUTO_INCREMENT,
  `version_id` bigint(20) NOT NULL,
  `is_applied` tinyint(1) NOT NULL,
  `tstamp` datetime DEFAULT current_timestamp(),
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_gateway_migraciones` VALUES
(1,0,1,'2026-12-25 16:24:49'),
(2,1,1,'2026-12-25 16:24:49');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_incidencias` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `firma` varbinary(64) DEFAULT NULL COMMENT 'NULL once resolved',
  `codigo` varbinary(64) NOT NULL,
  `sujeto` varchar(400) NOT NULL,
  `causa` varchar(400) NOT NULL,
  `mensaje` text NOT NULL,
  `contexto` text NOT NULL,
  `veces` bigint(20) NOT NULL,
  `abiertaEn` bigint(20) NOT NULL,
  `ultimaEn` bigint(20) NOT NULL,
  `reconocidaEn` bigint(20) NOT NULL,
  `silenciadaHasta` bigint(20) NOT NULL,
  `resueltaEn` bigint(20) NOT NULL,
  `aviso` varbinary(16) NOT NULL COMMENT 'the notice that is owed, or empty',
  `avisarEn` bigint(20) NOT NULL,
  `avisadaEn` bigint(20) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `firma` (`firma`),
  KEY `sujeto` (`resueltaEn`,`sujeto`),
  KEY `aviso` (`aviso`,`codigo`,`avisarEn`),
  KEY `abiertaEn` (`abiertaEn`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_incidencias` VALUES
(1,'b6b0f61e59ea3754fbd7ad6be65c3dce9696f9c4cb518b3baab44d2c934d5f9a','R4','700','entrante','No se aplicó la reservación 700 (folio 70412) del sistema privado. La membresía 9999 no existe en el portal.','{\"idReservacionPrivado\":\"700\",\"membresiaNo\":\"9999\",\"motivo\":\"membresia_no_localizada\",\"replicaVersion\":\"3\"}',1,1798237490036,1798237490036,0,0,0,'',1798237490036,1798237491049),
(2,'12c0bbdaea586ea3b45df8673e6551de3a4432d7649fa9978bc955d63891fd1c','R9','600','entrante','No se aplicó la reservación 600 (folio 70412) del sistema privado. El catálogo del portal no tiene idTipoHabitacion 99.','{\"idReservacionPrivado\":\"600\",\"membresiaNo\":\"1001\",\"motivo\":\"catalogo_desconocido\",\"replicaVersion\":\"3\"}',1,1798237491500,1798237491500,1798237491556,0,0,'nueva',1798237491500,0);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_incidencias_remitentes` (
  `remitente` varbinary(400) NOT NULL,
  `numero` bigint(20) NOT NULL COMMENT 'of the last batch stored',
  `vistoEn` bigint(20) NOT NULL,
  PRIMARY KEY (`remitente`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_incidencias_remitentes` VALUES
('ZS653I2KCLCCX4QJFZ6NWTKNI4',4,1798237491500);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_incidencias_silencios` (
  `codigo` varbinary(400) NOT NULL,
  `sujeto` varbinary(400) NOT NULL,
  `hasta` bigint(20) NOT NULL,
  PRIMARY KEY (`codigo`,`sujeto`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_incidencias_silencios` VALUES
('E12','',1798323891572);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_incidencias_turno` (
  `id` int(11) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci COMMENT='whoever writes incidents locks this row first';
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_incidencias_turno` VALUES
(1);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_integraciones` (
  `id` varbinary(32) NOT NULL,
  `nombre` varbinary(400) NOT NULL,
  `suspendida` tinyint(4) NOT NULL DEFAULT 0,
  PRIMARY KEY (`id`),
  UNIQUE KEY `espejo_integraciones_nombre` (`nombre`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_integraciones` VALUES
('429a2974dadbfd96fe1e46dff0eea734','agencia',1),
('52bc0d251d8727f100b9890a495c33ef','sitio',0);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_intenciones` (
  `integracion` varbinary(64) NOT NULL,
  `llave` varbinary(100) NOT NULL,
  `huella` varbinary(64) NOT NULL,
  `idReservacion` int(11) DEFAULT NULL,
  `fecha` datetime(6) NOT NULL DEFAULT current_timestamp(6),
  PRIMARY KEY (`integracion`,`llave`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_intenciones` VALUES
('52bc0d251d8727f100b9890a495c33ef','pago-0001','a862141e34b9f3778a1d3f4fa5e5ddad6e4044d7fca449c1760737f61c93abdf',2,'2026-12-25 16:24:49.915601'),
('52bc0d251d8727f100b9890a495c33ef','reserva-pagada','936f98c4e946d1e736cb4d922fa8f3e7734b64f90183d53daa6de9b436d89199',NULL,'2026-12-25 16:24:49.911133'),
('52bc0d251d8727f100b9890a495c33ef','reserva-pendiente','82b7b532ed27d2bfe17b6c6a96cdcfadee89ff2aabc3bb0ff433b102a25962e9',NULL,'2026-12-25 16:24:49.929907');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_monitor_migraciones` (
  `id` bigint(20) unsigned NOT NULL AUTO_INCREMENT,
  `version_id` bigint(20) NOT NULL,
  `is_applied` tinyint(1) NOT NULL,
  `tstamp` datetime DEFAULT current_timestamp(),
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_monitor_migraciones` VALUES
(1,0,1,'2026-12-25 16:24:49'),
(2,1,1,'2026-12-25 16:24:49');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_pagos` (
  `idPago` bigint(20) NOT NULL AUTO_INCREMENT,
  `idReservacion` int(11) NOT NULL,
  `referencia` varchar(255) NOT NULL,
  `importe` decimal(18,2) NOT NULL,
  `estado` varchar(20) NOT NULL,
  `fecha` datetime(6) NOT NULL DEFAULT current_timestamp(6),
  PRIMARY KEY (`idPago`),
  KEY `ix_pago_reservacion` (`idReservacion`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_pagos` VALUES
(1,2,'cobro-1',9270.00,'CONFIRMADO','2026-12-25 16:24:49.916491');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_puntos` (
  `tx` bigint(20) NOT NULL AUTO_INCREMENT,
  `integracion` varbinary(64) DEFAULT NULL,
  `idExterno` varbinary(400) DEFAULT NULL,
  `txAjustada` bigint(20) DEFAULT NULL,
  `motivo` varchar(500) DEFAULT NULL,
  `idMembresia` int(11) NOT NULL,
  `membresiaNo` varchar(255) NOT NULL,
  `importe` decimal(18,2) NOT NULL,
  `puntos` bigint(20) NOT NULL,
  `fecha` datetime(6) NOT NULL DEFAULT current_timestamp(6),
  PRIMARY KEY (`tx`),
  UNIQUE KEY `uk_puntos_externo` (`integracion`,`idExterno`),
  KEY `ix_puntos_ajuste` (`txAjustada`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_puntos` VALUES
(1,'52bc0d251d8727f100b9890a495c33ef','T-9001',NULL,NULL,1,'1001',1500.50,1500,'2026-12-25 16:24:49.935384'),
(2,NULL,NULL,1,'Error de captura',1,'1001',1200.00,-300,'2026-12-25 16:24:49.954038');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_reservaciones_migraciones` (
  `id` bigint(20) unsigned NOT NULL AUTO_INCREMENT,
  `version_id` bigint(20) NOT NULL,
  `is_applied` tinyint(1) NOT NULL,
  `tstamp` datetime DEFAULT current_timestamp(),
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=4 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_reservaciones_migraciones` VALUES
(1,0,1,'2026-12-25 16:24:49'),
(2,1,1,'2026-12-25 16:24:49'),
(3,2,1,'2026-12-25 16:24:49');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_saldos` (
  `idMembresia` int(11) NOT NULL,
  `saldo` bigint(20) NOT NULL,
  PRIMARY KEY (`idMembresia`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_saldos` VALUES
(1,1200);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_sondeo` (
  `id` int(11) NOT NULL,
  `ultimo` bigint(20) NOT NULL DEFAULT 0,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_sondeo` VALUES
(1,1798237489);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `espejo_ventas` (
  `idReservacion` int(11) NOT NULL,
  `idReplicacion` int(11) NOT NULL,
  `integracion` varbinary(64) NOT NULL,
  `llave` varbinary(100) NOT NULL,
  `pago` varchar(20) NOT NULL,
  `vigilancia` tinyint(4) NOT NULL DEFAULT 0,
  PRIMARY KEY (`idReservacion`),
  UNIQUE KEY `uk_venta_llave` (`integracion`,`llave`),
  KEY `ix_venta_vigilancia` (`vigilancia`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `espejo_ventas` VALUES
(2,1,'52bc0d251d8727f100b9890a495c33ef','reserva-pagada','CONFIRMADO',1),
(3,2,'52bc0d251d8727f100b9890a495c33ef','reserva-pendiente','',0);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `rsv_catalogoreplicacionestado` (
  `idCatalogoReplicacionEstado` int(11) NOT NULL AUTO_INCREMENT,
  `catalogoReplicacionEstadoHash` char(64) DEFAULT NULL,
  `catalogoReplicacionEstadoVersiones` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin DEFAULT NULL CHECK (json_valid(`catalogoReplicacionEstadoVersiones`)),
  `catalogoReplicacionEstadoFecha` datetime(6) DEFAULT NULL,
  `catalogoReplicacionEstadoAnioDesde` smallint(6) DEFAULT NULL,
  `catalogoReplicacionEstadoResumen` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin DEFAULT NULL CHECK (json_valid(`catalogoReplicacionEstadoResumen`)),
  `catalogoReplicacionEstadoHistorial` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin DEFAULT NULL CHECK (json_valid(`catalogoReplicacionEstadoHistorial`)),
  PRIMARY KEY (`idCatalogoReplicacionEstado`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `rsv_catalogoreplicacionestado` VALUES
(1,'617afef1b55db97c83d84d68640abb06508248415255724183129e3adda8207e','{\"tipohabitacion\":4,\"paquete\":9,\"extra\":2}','2026-12-25 16:24:49.828704',2027,'{\"insertados\":0,\"actualizados\":0,\"apagados\":1,\"borrados\":0}','[\"617afef1b55db97c83d84d68640abb06508248415255724183129e3adda8207e\",\"a49047480b651f6675eac0ce68fbb40946934071379badcaae6b1da5a8270acf\"]');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `rsv_extraprecio` (
  `idExtraPrecio` int(11) NOT NULL AUTO_INCREMENT,
  `idExtra` int(11) NOT NULL,
  `extraPrecioTipo` enum('Socio','Invitado') NOT NULL,
  `extraPrecioAnioAplicacion` year(4) DEFAULT NULL,
  `extraPrecioImporte` double(18,2) NOT NULL,
  PRIMARY KEY (`idExtraPrecio`),
  UNIQUE KEY `uk_extra_precio_anio` (`idExtra`,`extraPrecioTipo`,`extraPrecioAnioAplicacion`),
  CONSTRAINT `rsv_extraprecio_ibfk_1` FOREIGN KEY (`idExtra`) REFERENCES `rsv_extras` (`idExtra`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `rsv_extraprecio` VALUES
(1,1,'Socio',2027,290.00);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `rsv_extras` (
  `idExtra` int(11) NOT NULL AUTO_INCREMENT,
  `extraAlias` varchar(50) NOT NULL,
  `extraPrecioSocio` double(18,2) DEFAULT NULL,
  `extraPrecioInvitado` double(18,2) DEFAULT NULL,
  `extraEstado` enum('Activo','Inactivo','Eliminado') NOT NULL,
  PRIMARY KEY (`idExtra`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `rsv_extras` VALUES
(1,'Cama extra',NULL,NULL,'Activo'),
(2,'Cuna',NULL,NULL,'Eliminado');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `rsv_paquete` (
  `idPaquete` int(11) NOT NULL AUTO_INCREMENT,
  `paqueteAlias` varchar(50) NOT NULL,
  `paqueteFechaInicio` date DEFAULT NULL,
  `paqueteFechaFin` date DEFAULT NULL,
  `paqueteDiaInicio` char(1) DEFAULT NULL,
  `paqueteDiaFin` char(1) DEFAULT NULL,
  `paqueteDiasMinimo` int(11) DEFAULT NULL,
  `paqueteDiasMaximo` int(11) DEFAULT NULL,
  `paqueteBloqueo` varchar(20) DEFAULT NULL,
  `paqueteEstado` enum('Activo','Inactivo','Eliminado') NOT NULL,
  PRIMARY KEY (`idPaquete`)
) ENGINE=InnoDB AUTO_INCREMENT=13 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `rsv_paquete` VALUES
(12,'Primavera','2027-03-01','2027-05-31',NULL,NULL,2,NULL,NULL,'Activo');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `rsv_replicacion` (
  `idReplicacion` int(11) NOT NULL AUTO_INCREMENT,
  `idReservacion` int(11) NOT NULL,
  `replicacionEstado` enum('Pendiente','Procesando','Replicado','Error','SinCupo','Descartado') NOT NULL DEFAULT 'Pendiente',
  `replicacionIntentos` int(11) NOT NULL DEFAULT 0,
  `replicacionLeaseHasta` datetime(6) DEFAULT NULL,
  `replicacionMensaje` varchar(1000) DEFAULT NULL,
  `replicacionTiposSinCupo` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin DEFAULT NULL CHECK (json_valid(`replicacionTiposSinCupo`)),
  `replicacionFechaAlta` datetime(6) NOT NULL DEFAULT current_timestamp(6),
  `replicacionFechaCierre` datetime(6) DEFAULT NULL,
  PRIMARY KEY (`idReplicacion`),
  KEY `ix_replicacion_cola` (`replicacionEstado`,`idReplicacion`),
  KEY `idReservacion` (`idReservacion`),
  CONSTRAINT `rsv_replicacion_ibfk_1` FOREIGN KEY (`idReservacion`) REFERENCES `rsv_reservacion` (`idReservacion`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `rsv_replicacion` VALUES
(1,2,'Replicado',1,NULL,NULL,NULL,'2026-12-25 16:24:49.913893','2026-12-25 16:24:49.928674'),
(2,3,'Pendiente',0,NULL,NULL,NULL,'2026-12-25 16:24:49.932319',NULL);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `rsv_reservacion` (
  `idReservacion` int(11) NOT NULL AUTO_INCREMENT,
  `idMembresia` int(11) NOT NULL,
  `reservacionEstado` enum('Pendiente','Reservado','Cancelado','Rechazado') NOT NULL,
  `reservacionTipo` enum('Socio','Invitado') NOT NULL,
  `reservacionFechaLlegada` date NOT NULL,
  `reservacionFechaSalida` date NOT NULL,
  `reservacionImporte` double(18,2) NOT NULL,
  `reservacionNoHabitaciones` int(11) NOT NULL,
  `reservacionNotas` varchar(1000) DEFAULT NULL,
  `beneficiarioNombreCompleto` varchar(150) DEFAULT NULL,
  `idReservacionPrivado` int(11) DEFAULT NULL,
  `reservacionNoPrivado` int(11) DEFAULT NULL,
  `reservacionMaestro` enum('Portal','Privado') NOT NULL DEFAULT 'Portal',
  `reservacionVersionReplica` int(11) NOT NULL DEFAULT 0,
  `reservacionHashReplica` char(64) DEFAULT NULL,
  `reservacionFechaReplica` datetime DEFAULT NULL,
  PRIMARY KEY (`idReservacion`),
  UNIQUE KEY `uk_reservacion_privado` (`idReservacionPrivado`),
  KEY `ix_reservacion_membresia` (`idMembresia`)
) ENGINE=InnoDB AUTO_INCREMENT=4 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `rsv_reservacion` VALUES
(1,1,'Reservado','Socio','2027-03-12','2027-03-15',9270.50,1,'Llegan después de las 20:00','Socio de ejemplo',500123,70412,'Privado',3,'7d1a54127b222502f5b79b5fb0803061152a44f92b37e23c6527baf665d4da9a','2026-12-25 16:24:49'),
(2,1,'Reservado','Socio','2027-03-12','2027-03-15',9270.00,1,'Llegan después de las 20:00',NULL,500200,70412,'Privado',0,NULL,NULL),
(3,1,'Pendiente','Socio','2027-03-12','2027-03-15',9270.00,1,'Cuna para el bebé 👶, \'sin\' \"escaleras\" \\',NULL,NULL,NULL,'Portal',0,NULL,NULL);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `rsv_reservacionhabitacion` (
  `idReservacionHabitacion` int(11) NOT NULL AUTO_INCREMENT,
  `idReservacion` int(11) NOT NULL,
  `idReservacionHabitacionPrivado` int(11) DEFAULT NULL,
  `idTipoHabitacion` int(11) NOT NULL,
  `reservacionHabitacionEstado` enum('Activo','Cancelado') NOT NULL,
  `reservacionHabitacionTipo` enum('Socio','Invitado') NOT NULL,
  `reservacionHabitacionFechaLlegada` datetime NOT NULL,
  `reservacionHabitacionFechaSalida` datetime NOT NULL,
  `reservacionHabitacionNoAdultos` int(11) NOT NULL,
  `reservacionHabitacionNoMenores` int(11) NOT NULL,
  `reservacionHabitacionCantidad` int(11) NOT NULL,
  `reservacionHabitacionImporte` double(18,2) NOT NULL,
  `reservacionHabitacionNotas` varchar(1000) DEFAULT NULL,
  PRIMARY KEY (`idReservacionHabitacion`),
  UNIQUE KEY `uk_habitacion_privado` (`idReservacion`,`idReservacionHabitacionPrivado`),
  KEY `ix_habitacion_ocupacion` (`idTipoHabitacion`,`reservacionHabitacionFechaSalida`),
  CONSTRAINT `rsv_reservacionhabitacion_ibfk_1` FOREIGN KEY (`idReservacion`) REFERENCES `rsv_reservacion` (`idReservacion`)
) ENGINE=InnoDB AUTO_INCREMENT=4 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `rsv_reservacionhabitacion` VALUES
(1,1,610001,1,'Activo','Socio','2027-03-12 15:00:00','2027-03-15 12:00:00',2,1,1,8400.50,NULL),
(2,2,600002,1,'Activo','Socio','2027-03-12 15:00:00','2027-03-15 12:00:00',2,0,1,8400.00,NULL),
(3,3,NULL,1,'Activo','Socio','2027-03-12 15:00:00','2027-03-15 12:00:00',2,0,1,8400.00,NULL);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `rsv_reservacionhabitacionextra` (
  `idReservacionHabitacionExtra` int(11) NOT NULL AUTO_INCREMENT,
  `idReservacionHabitacion` int(11) NOT NULL,
  `idReservacionHabitacionExtraPrivado` int(11) DEFAULT NULL,
  `idExtra` int(11) NOT NULL,
  `reservacionHabitacionExtraCantidad` int(11) NOT NULL,
  `reservacionHabitacionExtraImporte` double(18,2) NOT NULL,
  `reservacionHabitacionExtraFechaInicio` date NOT NULL,
  `reservacionHabitacionExtraFechaFin` date NOT NULL,
  `reservacionHabitacionExtraNoDias` int(11) NOT NULL,
  `reservacionHabitacionExtraTipoPersona` enum('Adulto','Menor') NOT NULL,
  PRIMARY KEY (`idReservacionHabitacionExtra`),
  UNIQUE KEY `uk_extra_privado` (`idReservacionHabitacion`,`idReservacionHabitacionExtraPrivado`),
  CONSTRAINT `rsv_reservacionhabitacionextra_ibfk_1` FOREIGN KEY (`idReservacionHabitacion`) REFERENCES `rsv_reservacionhabitacion` (`idReservacionHabitacion`)
) ENGINE=InnoDB AUTO_INCREMENT=4 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `rsv_reservacionhabitacionextra` VALUES
(1,1,830001,1,1,870.00,'2027-03-12','2027-03-14',3,'Adulto'),
(2,2,600002,1,1,870.00,'2027-03-12','2027-03-14',3,'Adulto'),
(3,3,NULL,1,1,870.00,'2027-03-12','2027-03-14',3,'Adulto');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `rsv_reservacionhabitacionpaquete` (
  `idReservacionHabitacionPaquete` int(11) NOT NULL AUTO_INCREMENT,
  `idReservacionHabitacion` int(11) NOT NULL,
  `idReservacionHabitacionPaquetePrivado` int(11) DEFAULT NULL,
  `idPaquete` int(11) NOT NULL,
  `fechaLlegada` datetime NOT NULL,
  `fechaSalida` datetime NOT NULL,
  `importeHabitacionPaquete` double(18,2) NOT NULL,
  `reservacionHabitacionPaqueteEstado` enum('Activo','Cancelado') NOT NULL,
  PRIMARY KEY (`idReservacionHabitacionPaquete`),
  UNIQUE KEY `uk_paquete_privado` (`idReservacionHabitacion`,`idReservacionHabitacionPaquetePrivado`),
  CONSTRAINT `rsv_reservacionhabitacionpaquete_ibfk_1` FOREIGN KEY (`idReservacionHabitacion`) REFERENCES `rsv_reservacionhabitacion` (`idReservacionHabitacion`)
) ENGINE=InnoDB AUTO_INCREMENT=4 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `rsv_reservacionhabitacionpaquete` VALUES
(1,1,720001,12,'2027-03-12 15:00:00','2027-03-15 12:00:00',8400.50,'Activo'),
(2,2,600002,12,'2027-03-12 15:00:00','2027-03-15 12:00:00',8400.00,'Activo'),
(3,3,NULL,12,'2027-03-12 15:00:00','2027-03-15 12:00:00',8400.00,'Activo');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `rsv_tipohabitacion` (
  `idTipoHabitacion` int(11) NOT NULL AUTO_INCREMENT,
  `tipoHabitacionAlias` varchar(50) NOT NULL,
  `tipoHabitacionCantidad` int(11) NOT NULL,
  `tipoHabitacionHotel` varchar(50) NOT NULL,
  `tipoHabitacionOrden` char(1) DEFAULT NULL,
  `tipoHabitacionEstado` enum('Activo','Inactivo','Eliminado') NOT NULL,
  `tipoHabitacionPrecioSocio` double(18,2) DEFAULT NULL,
  `tipoHabitacionPrecioInvitado` double(18,2) DEFAULT NULL,
  PRIMARY KEY (`idTipoHabitacion`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `rsv_tipohabitacion` VALUES
(1,'Cabaña doble',5,'Hotel 1','1','Activo',NULL,NULL);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `rsv_tipohabitacionpaquete` (
  `idTipoHabitacionPaquete` int(11) NOT NULL AUTO_INCREMENT,
  `idTipoHabitacion` int(11) NOT NULL,
  `idPaquete` int(11) NOT NULL,
  `tipoHabitacionPaqueteAnioAplicacion` year(4) DEFAULT NULL,
  `tipoHabitacionPaqueteImporte` double(18,2) NOT NULL,
  PRIMARY KEY (`idTipoHabitacionPaquete`),
  UNIQUE KEY `uk_tipo_paquete_anio` (`idTipoHabitacion`,`idPaquete`,`tipoHabitacionPaqueteAnioAplicacion`),
  KEY `idPaquete` (`idPaquete`),
  CONSTRAINT `rsv_tipohabitacionpaquete_ibfk_1` FOREIGN KEY (`idTipoHabitacion`) REFERENCES `rsv_tipohabitacion` (`idTipoHabitacion`),
  CONSTRAINT `rsv_tipohabitacionpaquete_ibfk_2` FOREIGN KEY (`idPaquete`) REFERENCES `rsv_paquete` (`idPaquete`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `rsv_tipohabitacionpaquete` VALUES
(1,1,12,2027,2800.00);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `rsv_tipohabitacionprecio` (
  `idTipoHabitacionPrecio` int(11) NOT NULL AUTO_INCREMENT,
  `idTipoHabitacion` int(11) NOT NULL,
  `tipoHabitacionPrecioTipo` enum('Socio','Invitado') NOT NULL,
  `tipoHabitacionPrecioAnioAplicacion` year(4) DEFAULT NULL,
  `tipoHabitacionPrecioImporte` double(18,2) NOT NULL,
  PRIMARY KEY (`idTipoHabitacionPrecio`),
  UNIQUE KEY `uk_tipo_precio_anio` (`idTipoHabitacion`,`tipoHabitacionPrecioTipo`,`tipoHabitacionPrecioAnioAplicacion`),
  CONSTRAINT `rsv_tipohabitacionprecio_ibfk_1` FOREIGN KEY (`idTipoHabitacion`) REFERENCES `rsv_tipohabitacion` (`idTipoHabitacion`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `rsv_tipohabitacionprecio` VALUES
(1,1,'Invitado',2027,3600.00),
(2,1,'Socio',2027,3100.10);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `wd_membresia` (
  `idMembresia` int(11) NOT NULL AUTO_INCREMENT,
  `membresiaNo` varchar(20) NOT NULL,
  `membresiaNombre` varchar(150) DEFAULT NULL,
  `membresiaCorreo` varchar(150) DEFAULT NULL,
  `membresiaEstado` enum('Activo','Inactivo') NOT NULL DEFAULT 'Activo',
  PRIMARY KEY (`idMembresia`),
  UNIQUE KEY `uk_membresia_no` (`membresiaNo`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `wd_membresia` VALUES
(1,'1001','Socio 1001','socio1001@example.com','Activo');
/*!40103 SET TIME_ZONE=@OLD_TIME_ZONE */;

/*!40101 SET SQL_MODE=@OLD_SQL_MODE */;
/*!40014 SET FOREIGN_KEY_CHECKS=@OLD_FOREIGN_KEY_CHECKS */;
/*!40014 SET UNIQUE_CHECKS=@OLD_UNIQUE_CHECKS */;
/*!40101 SET CHARACTER_SET_CLIENT=@OLD_CHARACTER_SET_CLIENT */;
/*!40101 SET CHARACTER_SET_RESULTS=@OLD_CHARACTER_SET_RESULTS */;
/*!40101 SET COLLATION_CONNECTION=@OLD_COLLATION_CONNECTION */;
/*!40111 SET SQL_NOTES=@OLD_SQL_NOTES */;

