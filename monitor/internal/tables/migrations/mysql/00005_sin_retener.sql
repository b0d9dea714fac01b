-- +goose Up
-- A refusal from before snapshots were held still needs a resend. With another cause, the set of held ones does not resolve it.
UPDATE espejo_incidencias SET causa = 'sin_retener', firma = CONCAT('sin_retener ', id),
  mensaje = CONCAT(mensaje, ' Espejo no la guardó: envíela otra vez desde el sistema privado, y cierre este aviso a mano.')
WHERE resueltaEn = 0 AND causa = 'entrante' AND codigo IN ('R4', 'R9', 'E2', 'E15') AND contexto NOT LIKE '%"retenida"%';
