package envelope

import "slices"

// The domains: the gateway's door, and the booking engine.
const (
	api     = "api"
	compras = "compras"
)

// Recovery tells a client what to do next.
type Recovery string

// The recoveries.
const (
	DoNotRetry  Recovery = "NO_REINTENTAR"
	RetrySame   Recovery = "REINTENTAR_MISMA_INTENCION"
	FixInput    Recovery = "CORREGIR_ENTRADA"
	ReadAgain   Recovery = "RELEER_Y_CONFIRMAR"
	AskState    Recovery = "CONSULTAR_ESTADO"
	HumanReview Recovery = "REVISION_HUMANA"
)

// The table of codes. A code that has two statuses or categories has a row for each.
var (
	ErrDisabled        = define(api, "API_NO_HABILITADA", 404, DoNotRetry, "La API no está habilitada.")
	ErrSuspended       = define(api, "PLAN_SIN_API", 403, HumanReview, "La integración está suspendida. Comuníquese con el club.")
	ErrNoCredential    = define(api, "CREDENCIAL_FALTANTE", 401, DoNotRetry, "Falta la clave. Envíela en la cabecera Authorization: Bearer.")
	ErrBadCredential   = define(api, "CREDENCIAL_INVALIDA", 401, DoNotRetry, "La clave no es válida.")
	ErrRevoked         = define(api, "CREDENCIAL_REVOCADA", 401, DoNotRetry, "La clave fue revocada. Pida una nueva al club.")
	ErrSecretInBrowser = define(api, "CLAVE_SECRETA_EN_NAVEGADOR", 403, DoNotRetry, "Una clave secreta no se usa desde un navegador. Use una clave pública.")
	ErrOrigin          = define(api, "ORIGEN_NO_PERMITIDO", 403, DoNotRetry, "Esta clave no admite solicitudes desde ese origen.")
	ErrScope           = define(api, "SCOPE_FALTANTE", 403, DoNotRetry, "La clave no tiene permiso para esta operación.")
	ErrRate            = define(api, "LIMITE_USO", 429, RetrySame, "Hay demasiadas solicitudes. Reintente en un momento.")
	ErrNoKey           = define(api, "IDEMPOTENCY_KEY_FALTANTE", 400, FixInput, "Falta la cabecera Idempotency-Key.")
	ErrBadKey          = define(api, "IDEMPOTENCY_KEY_INVALIDA", 400, FixInput, "Idempotency-Key debe tener de 8 a 100 letras, dígitos o signos . _ : -")
	ErrUnreadable      = define(api, "ENTRADA_INVALIDA", 400, FixInput, "El cuerpo de la solicitud no es JSON válido.")
	ErrNoRoute         = define(api, "NO_ENCONTRADO", 404, DoNotRetry, "La ruta no existe.")
	ErrWhatsApp        = define(api, "SERVICIO_DERIVADO_WHATSAPP", 409, DoNotRetry, "Este tipo de habitación se reserva solo por WhatsApp.")
	ErrBadQuery        = define(api, "CONSULTA_RECHAZADA", 400, FixInput, "Las fechas de la consulta no son válidas.")
	ErrUnknownFilter   = define(api, "CONSULTA_RECHAZADA", 404, FixInput, "El tipo de habitación consultado no existe.")
	ErrTechnical       = define(api, "ERROR_TECNICO", 500, RetrySame, "Ocurrió un error técnico. Reintente en un momento.")
	ErrUnknownFate     = define(api, "ERROR_TECNICO", 500, AskState, "No se sabe si la operación quedó guardada. Repita la misma solicitud para saberlo.", standing(Unknown))

	ErrInvalid        = define(compras, "ENTRADA_INVALIDA", 400, FixInput, "Algunos datos no son válidos.")
	ErrNotAllowed     = define(compras, "SOLICITUD_NO_PERMITIDA", 400, FixInput, "No se puede reservar esa estancia.")
	ErrUnknownItem    = define(compras, "CATALOGO_NO_DISPONIBLE", 404, FixInput, "Lo que se pidió no está en el catálogo.")
	ErrInactiveItem   = define(compras, "CATALOGO_NO_DISPONIBLE", 400, FixInput, "Lo que se pidió ya no se ofrece.")
	ErrPackageUnfit   = define(compras, "DESCUENTO_NO_APLICABLE", 400, FixInput, "El paquete no aplica a esta estancia.")
	ErrNoRooms        = define(compras, "HORARIO_NO_DISPONIBLE", 409, ReadAgain, "No quedan habitaciones suficientes para esas fechas.")
	ErrStateChanged   = define(compras, "ESTADO_CAMBIO", 409, ReadAgain, "La reservación cambió de estado. Consúltela de nuevo.")
	ErrWrongTotal     = define(compras, "IMPORTE_NO_CORRESPONDE", 409, ReadAgain, "El importe esperado no es el total de hoy.")
	ErrForbidden      = define(compras, "OPERACION_NO_PERMITIDA", 409, DoNotRetry, "La reservación no admite esta operación.")
	ErrUnconfigured   = define(compras, "CONFIGURACION_INCOMPLETA", 409, HumanReview, "Falta una tarifa para esta estancia. Comuníquese con el club.")
	ErrInconsistent   = define(compras, "DATOS_INCONSISTENTES", 409, HumanReview, "La reservación de esta solicitud ya no existe. Comuníquese con el club.")
	ErrSavedUnread    = define(compras, "COMPRA_GUARDADA_REVISAR", 409, AskState, "La operación quedó guardada, pero no se pudo leer. Consulte la reservación.", standing(Saved))
	ErrBusy           = define(compras, "AGENDA_OCUPADA", 409, RetrySame, "La agenda está ocupada. Reintente en un momento.")
	ErrKeyReused      = define(compras, "CONFLICTO_INTENCION", 409, HumanReview, "Esa Idempotency-Key ya se usó con una solicitud distinta.")
	ErrWrongPayment   = define(compras, "PAGO_NO_VERIFICADO", 409, HumanReview, "El importe pagado no es el que se debía.", category("PROVEEDOR"))
	ErrNoBooking      = define(compras, "NO_ENCONTRADO", 404, DoNotRetry, "La reservación no existe.")
	ErrNoMember       = define(compras, "NO_ENCONTRADO", 404, DoNotRetry, "No se encontró la membresía.", category("IDENTIDAD"))
	ErrInactiveMember = define(compras, "SIN_ACCESO", 403, DoNotRetry, "La membresía está inactiva.", category("IDENTIDAD"))
)

var table []Error

// Table lists every row of the table of codes.
func Table() []Error { return slices.Clone(table) }

var categoryOfStatus = map[int]string{
	400: "ENTRADA", 401: "ACCESO", 403: "ACCESO", 429: "ACCESO", 404: "ESTADO", 409: "ESTADO", 500: "TECNICO",
}

func define(domain, code string, status int, recovery Recovery, message string, exceptions ...func(*Error)) Error {
	row := Error{
		Status: status, Domain: domain, Code: code, Message: message, Category: categoryOfStatus[status],
		Retryable: recovery == RetrySame || status >= 500, Recovery: recovery, Review: recovery == HumanReview, Progress: Progress{Main: NotSaved},
	}
	for _, apply := range exceptions {
		apply(&row)
	}
	table = append(table, row)
	return row
}

func category(name string) func(*Error) { return func(e *Error) { e.Category = name } }

func standing(main Stage) func(*Error) { return func(e *Error) { e.Progress.Main = main } }
