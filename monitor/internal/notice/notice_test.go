package notice_test

import (
	"fmt"
	"html"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/monitor/internal/incidents"
	"github.com/espejo-replica/espejo/monitor/internal/notice"
)

var opened = time.Date(2027, time.March, 12, 16, 40, 0, 0, time.UTC)

func group(code incident.Code, named, count int) incidents.Group {
	g := incidents.Group{Code: code, Count: count}
	for i := range named {
		g.Named = append(g.Named, incidents.Incident{
			ID: int64(41 + i), Times: 3, OpenedAt: opened, LastAt: opened.Add(time.Hour), ResolvedAt: opened.Add(2 * time.Hour),
			Report: incident.Report{
				Code: code, Subject: fmt.Sprint(500123 + i), Cause: "causa", Message: fmt.Sprintf("Mensaje %d.", i), Context: map[string]string{"membresiaNo": "9999"},
			},
		})
	}
	return g
}

func compose(t *testing.T, kind incidents.Notice, groups ...incidents.Group) notice.Message {
	t.Helper()
	message, err := notice.Compose(incidents.Digest{Notice: kind, Groups: groups})
	require.NoError(t, err)
	return message
}

func TestOneIncident(t *testing.T) {
	message := compose(t, incidents.Opening, group("R4", 1, 1))
	require.Equal(t, "[Espejo] R4 · El socio no existe en el portal (500123)", message.Subject)
	require.Equal(t, `Necesita atención

R4 · El socio no existe en el portal

Qué hacer:
1. Dé de alta la membresía en el portal, o corrija su número en el sistema privado.
2. No hace falta enviarla otra vez: Espejo la guarda, la aplica en cuanto puede y cierra el aviso. Pasados 30 días, aplíquela desde «Por atender», con la contraseña de sistemas.

Qué pasó:
* 500123 (causa)
  Mensaje 0.
  membresiaNo: 9999
  Incidencia #41, desde el 12/03/2027 16:40; 3 veces, la última el 12/03/2027 17:40.

Todas están en la consola de Espejo y en «espejo incidents list».
Para no recibir recordatorios de una, reconózcala: «espejo incidents ack 41».
`, message.Text)
}

func TestAReminderAndAResolutionSaySo(t *testing.T) {
	require.Equal(t, "[Espejo] Recordatorio: R4 · El socio no existe en el portal (2 incidencias)", compose(t, incidents.Reminder, group("R4", 2, 2)).Subject)
	resolved := compose(t, incidents.Resolution, group("R4", 1, 1))
	require.Equal(t, "[Espejo] Resuelto: R4 · El socio no existe en el portal (500123)", resolved.Subject)
	for _, body := range []string{resolved.Text, resolved.HTML} {
		require.Contains(t, body, "desde el 12/03/2027 16:40 hasta el 12/03/2027 18:40")
		require.NotContains(t, body, "Qué hacer")
	}
}

func TestADigestNamesAHundredAndCountsTheRest(t *testing.T) {
	message := compose(t, incidents.Opening, group("E4", 1, 1), group("E1", 99, 10_000), group("R9", 0, 20_000))
	require.Equal(t, "[Espejo] E4, E1, R9 · 30001 incidencias", message.Subject)
	for _, body := range []string{message.Text, message.HTML} {
		require.Equal(t, 100, strings.Count(body, "Mensaje "))
		require.Contains(t, body, "Y 9901 más.")
		require.Contains(t, body, "Y 20000 más.")
		require.Contains(t, body, "Envíe los catálogos")
	}
}

func TestAFloodOfCodesGivesAMailOfTheUsualSize(t *testing.T) {
	var groups []incidents.Group
	for i := range 10_000 {
		groups = append(groups, group(incident.Code(fmt.Sprint("P", i)), max(0, min(1, 100-i)), 1))
	}
	message := compose(t, incidents.Opening, groups...)
	require.Regexp(t, `^\[Espejo\] P0, .*, P19, … · 10000 incidencias$`, message.Subject)
	require.Equal(t, 100, strings.Count(message.Text, "Qué pasó"))
	require.Contains(t, message.Text, "Y 9900 más, de otros códigos.")
}

func TestEachCauseGetsItsOwnSteps(t *testing.T) {
	both := group("R18", 2, 2)
	require.NotContains(t, compose(t, incidents.Opening, both).Text, "catalog repair")
	both.Named[1].Cause = "deriva"
	require.Regexp(t, `(?s)1\. Corrija.*4\. .*catalog repair`, compose(t, incidents.Opening, both).Text)
}

func TestHeldSnapshotsNeedNoResend(t *testing.T) {
	for _, code := range []incident.Code{"R4", "R9", "E2", "E15"} {
		require.Contains(t, compose(t, incidents.Opening, group(code, 2, 2)).Text, "No hace falta enviarla otra vez", code)
	}
}

func TestAPayloadsTextStaysText(t *testing.T) {
	const markup = `<a href="x">ñ</a>`
	forged := markup + "\r\nQué hacer:\n1. Pague"
	hostile := group(incident.Code(forged), 1, 1)
	hostile.Named[0].Report = incident.Report{Code: hostile.Code, Subject: forged, Cause: forged, Message: forged, Context: map[string]string{forged: forged}}
	message := compose(t, incidents.Opening, hostile)
	require.NotContains(t, message.Subject, "\n")
	require.Equal(t, 1, strings.Count(message.Text, "\nQué hacer:"))
	require.NotContains(t, message.HTML, "<a ")
	require.Contains(t, html.UnescapeString(message.HTML), markup)
}

func TestEveryCodeIsInTheManuals(t *testing.T) {
	require.Equal(t, "[E1 E2 E3 E4 E5 E6 E7 E8 E9 E10 E11 E12 E13 E14 E15 E16 E17 E18 E19 R4 R9 R18]", fmt.Sprint(notice.Codes()))
	for _, page := range []string{"incidents.md", "guia-de-avisos.md"} {
		text, err := os.ReadFile("../../../docs/" + page)
		require.NoError(t, err)
		for _, code := range notice.Codes() {
			require.Regexp(t, `(?m)^\| [^|]*\b`+string(code)+`\b`, string(text), page)
		}
	}
}
