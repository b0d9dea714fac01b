package notice

import (
	"cmp"
	"maps"
	"slices"

	"github.com/espejo-replica/espejo/internal/incident"
)

// DatabaseCause is the cause of the E10 that the monitor raises about itself.
const DatabaseCause = "base_de_datos"

// Guide explains a kind of incident to the staff.
type Guide struct {
	Title string
	// Steps say what to do, in order.
	Steps []string
}

const (
	sendAgain        = "Vuelva a enviar la reservación desde el sistema privado. El aviso se cierra solo cuando se aplica."
	keptAndApplied   = "No hace falta enviarla otra vez: Espejo la guarda, la aplica en cuanto puede y cierra el aviso. Pasados 30 días, aplíquela desde «Por atender», con la contraseña de sistemas."
	closeByHand      = "Al terminar, cierre la incidencia en la consola, con la contraseña de sistemas."
	compareAndResend = "Lo rechazado no se aplicó: compare las reservaciones de los dos sistemas, como indica el manual, y envíe las que falten."
	checkPoller      = "Revise que el proceso que recoge las reservaciones esté en marcha en el sistema privado, y que ese equipo tenga internet."
)

var guides = map[incident.Code]Guide{
	incident.UnknownMember: {"El socio no existe en el portal", []string{
		"Dé de alta la membresía en el portal, o corrija su número en el sistema privado.", keptAndApplied,
	}},
	incident.UnknownCatalogue: {"Habitación, paquete o extra desconocido", []string{
		"Envíe los catálogos desde el sistema privado, para que el portal conozca lo que le falta.", keptAndApplied,
	}},
	incident.CatalogueChannel: {"Las tarifas del portal pueden no ser las vigentes", []string{
		"Corrija en el sistema privado lo que señala el aviso, y vuelva a enviar los catálogos.",
		"Revise los últimos cambios que se aplicaron en «Tarifas», en la consola, o con «espejo catalog history».", closeByHand,
	}},
	incident.Malformed: {"Llegaron datos que no se pueden aplicar", []string{
		"Corrija en el sistema privado el dato que señala el aviso.", sendAgain,
	}},
	incident.OtherMember: {"La reservación es de otro socio", []string{
		"Compare la reservación en los dos sistemas.",
		"En «Por atender», con la contraseña de sistemas, diga si cambió de socio o si es otra reservación con el mismo id.", keptAndApplied,
	}},
	incident.FifthAttempt: {"El sistema privado no contesta una reservación", []string{
		"Busque en el registro del sistema privado por qué la recoge y no la contesta.",
		"No la capture a mano: el portal la sigue ofreciendo, y quedaría dos veces.", closeByHand,
	}},
	incident.NoRooms: {"Reservación rechazada por falta de cupo", []string{
		"Llame al socio: su reservación no quedó hecha. Ofrézcale otras fechas u otra habitación.",
		"Si pagó en línea, tramite el reembolso. Si lo hace fuera del sitio, anótelo en la consola con la contraseña de caja.", closeByHand,
	}},
	incident.ErrorVerdict: {"Una reservación no entró al sistema privado", []string{
		"Corrija lo que señala el aviso. Mientras tanto la reservación sigue pendiente, y aparta sus habitaciones.",
		"Vuelva a ofrecerla desde «Por atender», en la consola, con la contraseña de sistemas. El aviso se cierra solo cuando entra.",
		"Si no tiene arreglo, descártela allí mismo, lo que la cancela. Avise al socio y cierre la incidencia.",
	}},
	incident.AgentWaits: {"El agente de recepción necesita a una persona", []string{
		"En el equipo de recepción, ejecute «espejo agent status», que dice qué espera, y «espejo agent check», que prueba el enlace.",
		"Corrija la causa. Si lo que espera es correcto, ejecute «espejo agent confirm». El aviso se cierra solo.",
	}},
	incident.Drift: {"Una reservación se editó directamente en el portal", []string{
		"Vea qué cambió en «Por atender», con la contraseña de sistemas, o con «espejo reservations drift».",
		"El agente, o el conciliador del sistema privado, la envía de nuevo y el aviso se cierra solo. Si el cambio era correcto, hágalo en el sistema privado.",
		"Averigüe quién la cambió. Si se archivaron estancias pasadas, ejecute «espejo reservations forget».",
	}},
	incident.Contradiction: {"Los dos sistemas no coinciden en una reservación", []string{
		"Compare la reservación en los dos sistemas, y compruebe que no esté dos veces.",
		"Corríjala en el sistema privado y vuelva a enviarla. Si el portal aún manda sobre ella, use antes «espejo reservations handover».",
		closeByHand,
	}},
	incident.NeedsPerson: {"Una reservación o un pago necesita revisión", []string{
		"Revise la reservación y su pago. Si falta una tarifa, captúrela en el sistema privado.",
		"Llame al socio si hay algo que confirmar, cobrar o reembolsar. Un pago en revisión se resuelve en «Por atender», en la consola, con la contraseña de caja o la de sistemas.",
		"El aviso de un pago en revisión se cierra solo. Los demás se cierran con la contraseña de sistemas.",
	}},
	incident.MarkWaiting: {"Una reservación espera al sistema privado", []string{
		checkPoller, "No la capture a mano: se entrega sola cuando el sistema privado vuelve.",
	}},
	incident.NoPoll: {"El sistema privado dejó de recoger reservaciones", []string{
		checkPoller, "Si está en marcha, revise que su dirección siga en REPLICACION_IPS. Nada se pierde mientras tanto.",
	}},
	incident.NotReady: {"Un servicio de Espejo no puede atender", []string{
		"Revise que el servicio y su base de datos estén en marcha. «espejo doctor» dice qué falla.",
		"El aviso se cierra solo cuando el servicio vuelve.",
	}},
	incident.Unexpected: {"Error inesperado en Espejo", []string{
		"Busque el id de la solicitud en el registro del servicio, y corrija la causa.",
		"Compare las reservaciones de los dos sistemas, como indica el manual, por si falta alguna.", closeByHand,
	}},
	incident.BadSignature: {"Solicitudes del sistema privado que no se admitieron", []string{
		"Revise que el reloj del sistema privado esté en hora, y que los dos lados tengan el mismo REPLICACION_SECRETO.",
		compareAndResend, closeByHand,
	}},
	incident.VersionsWentBack: {"El sistema privado envía versiones anteriores", []string{
		"Pregunte si se restauró un respaldo del sistema privado.",
		"Si fue así, detenga sus envíos ya, y siga el procedimiento de restauración del manual.", closeByHand,
	}},
	incident.PortalWentBack: {"La base de datos del portal volvió a un estado anterior", []string{
		"Pregunte si se restauró un respaldo del portal, o si se cambió a una réplica atrasada.",
		"Siga el procedimiento de restauración del portal en el manual: faltan reservaciones.", closeByHand,
	}},
	incident.DatabaseRefused: {"La base de datos del portal rechaza una reservación", []string{
		"Corrija el dato en el sistema privado, o pida a quien lleva el portal que cambie la regla que señala el aviso.", keptAndApplied,
	}},
	incident.MemberRequest: {"Un socio pide cancelar o cambiar su reservación", []string{
		"Haga la cancelación o el cambio en el sistema privado. El aviso se cierra solo cuando llega al portal.",
		"Si no procede, o si le da algo distinto, niéguela o concédala en «Por atender», en la consola, con cualquier contraseña. El socio verá el motivo.",
	}},
	incident.LatePayment: {"Llegó el pago de una reservación que recepción ya tiene", []string{
		"Anote el pago o el reembolso en la reservación del sistema privado, para no cobrar ni devolver dos veces.", closeByHand,
	}},
}

// stepsByCause replace a code's steps where those would mislead.
var stepsByCause = map[[2]string][]string{
	{string(incident.Malformed), "veredicto"}: {
		"Corrija en el sistema privado el dato del veredicto que señala el aviso.",
		"No capture la reservación a mano: el portal la sigue ofreciendo hasta recibir un veredicto válido.",
	},
	{string(incident.CatalogueChannel), "deriva"}: {
		"Vea las filas que cambiaron y corríjalas en «Tarifas», con la contraseña de sistemas, o con «espejo catalog repair». El aviso se cierra solo.",
		"Averigüe quién las cambió: las tarifas solo se editan en el sistema privado.",
	},
	{string(incident.CatalogueChannel), "rechazo_base"}: {
		"Corrija en el sistema privado el dato que choca con la regla, o quite la regla de la base del portal: «espejo doctor» señala las que Espejo no conoce.",
		"Vuelva a enviar los catálogos.", closeByHand,
	},
	{string(incident.Contradiction), "posible_gemela"}: {
		"Compare las dos reservaciones del portal que señala el aviso. Si son distintas, no hay nada que corregir.",
		"Si son la misma, aparta sus habitaciones dos veces. Ejecute la orden que trae el aviso: enlaza la reservación original y cancela la copia.",
		"Después vuelva a enviarla desde el sistema privado. No la cancele allí: el socio la perdería.", closeByHand,
	},
	{string(incident.ErrorVerdict), "id_reutilizado"}: {
		"No se puede volver a ofrecer. Descártela en «Por atender», con la contraseña de sistemas, avise al socio y reserve de nuevo.", closeByHand,
	},
	{string(incident.BadSignature), "ip_no_permitida"}: {
		"Si la dirección es la del sistema privado, agréguela a REPLICACION_IPS. Si no lo es, alguien más conoce el secreto: cámbielo.", compareAndResend, closeByHand,
	},
	{string(incident.BadSignature), "canal_apagado"}: {
		"Encienda el canal que señala el aviso, o detenga sus envíos en el sistema privado.", compareAndResend, closeByHand,
	},
	{string(incident.DatabaseRefused), "veredicto"}: {
		"Pida a quien lleva el portal que cambie la regla que señala el aviso.",
		"No capture la reservación a mano: el portal la sigue ofreciendo, y el aviso se cierra solo cuando entra.",
	},
	{string(incident.VersionsWentBack), incident.Undone}: {
		"Capture de nuevo en el sistema privado cada cambio de esta lista. Las cancelaciones primero: esas reservaciones volvieron a apartar habitaciones.", closeByHand,
	},
	{string(incident.Malformed), "membresias"}: {"Corrija en el sistema privado los datos de esos socios. El agente los envía solo.", closeByHand},
	{string(incident.NotReady), DatabaseCause}: {
		"Revise que la base de datos esté en marcha, admita escrituras y tenga espacio en disco. «espejo doctor» dice qué falla.",
		"Hasta que vuelva, el monitor no puede avisar de nada más.",
	},
}

var privateGuide = Guide{"Aviso del sistema privado", []string{
	"Revise en el sistema privado lo que señala el aviso.", closeByHand,
}}

// Explain gives the guide to a code and a cause, which may be empty.
func Explain(code incident.Code, cause string) Guide {
	guide, known := guides[code]
	if !known {
		return privateGuide
	}
	if steps, special := stepsByCause[[2]string{string(code), cause}]; special {
		guide.Steps = steps
	}
	return guide
}

// Codes lists the codes that Espejo itself raises, by letter and then by number.
func Codes() []incident.Code {
	return slices.SortedFunc(maps.Keys(guides), func(a, b incident.Code) int {
		return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
	})
}
