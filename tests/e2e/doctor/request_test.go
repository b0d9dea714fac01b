package doctor

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/espejo-replica/espejo/gateway"
	"github.com/espejo-replica/espejo/internal/app/apptest"
	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/internal/textfile"
	"github.com/espejo-replica/espejo/tests/rig"
)

// sent is a request from a sender with a signed text of its own.
type sent struct {
	method, path, query, body, time string
	header                          http.Header
}

func get(path, query string) sent { return sent{method: http.MethodGet, path: path, query: query} }

func post(t testing.TB, path string, body any) sent {
	return sent{method: http.MethodPost, path: path, body: string(rig.Encode(t, body))}
}

func (s sent) target() string { return strings.TrimSuffix(s.path+"?"+s.query, "?") }
func (s sent) hash() string   { return fmt.Sprintf("%x", sha256.Sum256([]byte(s.body))) }

func mac(text string) []byte {
	h := hmac.New(sha256.New, []byte(rig.Secret))
	h.Write([]byte(text))
	return h.Sum(nil)
}

func (s sent) signed(separator string, parts func(sent) []string) sent {
	s.time = strconv.FormatInt(time.Now().Unix(), 10)
	s.header = http.Header{"X-Timestamp": {s.time}, "X-Signature": {hex.EncodeToString(mac(strings.Join(parts(s), separator)))}}
	return s
}

func cuerpo(s sent) []string { return []string{s.time, s.method, s.path, s.hash()} }

func (s sent) recorded() string {
	var headers strings.Builder
	_ = s.header.Write(&headers)
	return fmt.Sprintf("%s %s HTTP/1.1\r\nHost: portal\r\n%sContent-Length: %d\r\n\r\n%s", s.method, s.target(), &headers, len(s.body), s.body)
}

func save(t *testing.T, text string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "request.http")
	require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
	return file
}

func examineRequest(t *testing.T, recorded string, given ...rig.Settings) findings {
	t.Helper()
	return examine(t, rig.Settings{}.With(given...), "--request", save(t, recorded))
}

// admitted sends the request to a gateway with no channels, so one that passes the guard finds them unreachable.
func (s sent) admitted(t *testing.T, given rig.Settings) bool {
	t.Helper()
	door := apptest.Start(t, settings.Source{given, {"API_HABILITADA": "false"}, rig.Defaults()}, nil, gateway.Service())
	request := rig.Client{URL: "http://" + door.Addr()}.Request(t, s.method, s.target(), s.body)
	request.Header = s.header
	reply := rig.Send(t, request)
	require.Contains(t, []string{"interno", "firma_invalida"}, reply.Text("motivo"))
	return reply.Status != http.StatusUnauthorized
}

// pasted reads a finding's remedy as an operator would use it: as lines of a .env file.
func pasted(t *testing.T, f finding) rig.Settings {
	t.Helper()
	source, err := settings.Load(save(t, strings.Join(f.Remedy, "\n")), textfile.Encoding{})
	require.NoError(t, err)
	values := rig.Settings{}
	for _, line := range f.Remedy {
		name, _, _ := strings.Cut(line, "=")
		values[name] = source.Get(name)
	}
	return values
}

func TestThePrintedSettingsAdmitEachFamilyOfSignedText(t *testing.T) {
	t.Parallel()
	entrante, poll := post(t, rig.Entrante, rig.Reservation(t)), get(rig.Pendientes, "wait=25&limit=50")
	verdict := post(t, rig.Veredicto, `{"idReplicacion": 1, "idReservacion": 2, "estado": "OK"}`)
	for want, request := range map[string]sent{
		`CUERPO={timestamp}.{method}.{path}.{body_sha256}`:       entrante.signed(".", cuerpo),
		`CUERPO={timestamp}|{method}|{path}|{body_sha256}`:       entrante.signed("|", cuerpo),
		`CUERPO={timestamp}:{method}:{path}:{body_sha256}`:       entrante.signed(":", cuerpo),
		`CUERPO={timestamp}{method}{path}{body_sha256}`:          entrante.signed("", cuerpo),
		`CUERPO={body_sha256}\n{path}\n{timestamp}\n{method}`:    entrante.signed("\n", func(s sent) []string { return []string{s.hash(), s.path, s.time, s.method} }),
		`CUERPO={timestamp}\n{method}\n{path}\n{body}`:           entrante.signed("\n", func(s sent) []string { return []string{s.time, s.method, s.path, s.body} }),
		`CUERPO={timestamp}.{body}`:                              entrante.signed(".", func(s sent) []string { return []string{s.time, s.body} }),
		`CUERPO={method}|{relative_path}|{timestamp}|{body}`:     entrante.signed("|", func(s sent) []string { return []string{s.method, s.path[1:], s.time, s.body} }),
		`CUERPO={timestamp}:{path}:{query}:{body_sha256}`:        entrante.signed(":", func(s sent) []string { return []string{s.time, s.path, "", s.hash()} }),
		`PATH={path}{timestamp}`:                                 poll.signed("", func(s sent) []string { return []string{s.path, s.time} }),
		`PATH={timestamp}.{relative_path}`:                       poll.signed(".", func(s sent) []string { return []string{s.time, s.path[1:]} }),
		`PATH={timestamp}\n{method}\n{path}{?query}`:             poll.signed("\n", func(s sent) []string { return []string{s.time, s.method, s.target()} }),
		`PATH={method}|{query}|{path}|{timestamp}`:               poll.signed("|", func(s sent) []string { return []string{s.method, s.query, s.path, s.time} }),
		`PATH={timestamp}\n{method}\n{path}\n{body_sha256}`:      verdict.signed("\n", cuerpo),
		`PATH={timestamp}:{method}:{relative_path}{?query}`:      poll.signed(":", func(s sent) []string { return []string{s.time, s.method, s.target()[1:]} }),
		`PATH={body_sha256}|{query}|{path}|{method}|{timestamp}`: poll.signed("|", func(s sent) []string { return []string{s.hash(), s.query, s.path, s.method, s.time} }),
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			found := examineRequest(t, request.recorded()).one(t, failed, "the sender signs")
			assert.Equal(t, []string{"REPLICACION_FIRMA_PLANTILLA_" + want}, found.Remedy)
			assert.False(t, request.admitted(t, nil))
			assert.True(t, request.admitted(t, pasted(t, found)))
			examineRequest(t, request.recorded(), pasted(t, found)).one(t, passed, "the present settings admit")
		})
	}
}

func TestOtherHeaderNamesAndStrictModeAreAmongTheSettings(t *testing.T) {
	t.Parallel()
	request := post(t, rig.Entrante, rig.Reservation(t)).signed("\n", cuerpo)
	request.header = http.Header{
		"X-Firma": {strings.ToUpper(request.header.Get("X-Signature"))}, "X-Hora": {request.time},
		"X-Content-Sha256": {request.hash()}, "X-Intento": {"1234567890"},
	}
	given := rig.Settings{"REPLICACION_FIRMA_ESTRICTA": "true", "REPLICACION_SECRETO": "the-next-one-of-the-list," + rig.Secret}
	found := examineRequest(t, request.recorded(), given).one(t, failed, "the sender signs")
	assert.Equal(t, []string{"REPLICACION_FIRMA_CABECERA=X-Firma", "REPLICACION_FIRMA_CABECERA_TIEMPO=X-Hora", "REPLICACION_FIRMA_ESTRICTA=false"}, found.Remedy)
	assert.True(t, request.admitted(t, given.With(pasted(t, found))))
}

func TestSignaturesThatNoSettingAdmitsSayWhy(t *testing.T) {
	t.Parallel()
	good := post(t, rig.Entrante, rig.Reservation(t)).signed("\n", cuerpo)
	digits, text := good.header.Get("X-Signature"), strings.Join(cuerpo(good), "\n")
	inMilliseconds := good.time + "000"
	for want, recorded := range map[string]string{
		"in base64":                strings.Replace(good.recorded(), digits, base64.StdEncoding.EncodeToString(mac(text)), 1),
		`starts with "sha256="`:    strings.Replace(good.recorded(), digits, "sha256="+digits, 1),
		"the prefix v2=":           strings.Replace(good.recorded(), digits, "v2="+digits, 1),
		"in milliseconds":          strings.NewReplacer(good.time, inMilliseconds, digits, hex.EncodeToString(mac(inMilliseconds+text[len(good.time):]))).Replace(good.recorded()),
		"leaves the body open":     good.signed("\n", func(s sent) []string { return cuerpo(s)[:3] }).recorded(),
		"likely texts gives":       good.signed("#", cuerpo).recorded(),
		"no two headers look like": strings.Replace(good.recorded(), digits, digits[:40], 1),
	} {
		examineRequest(t, recorded).of(signatureCheck).one(t, failed, want)
	}
	examineRequest(t, good.recorded(), rig.Settings{"REPLICACION_SECRETO": ""}).one(t, failed, "without a secret")

	full := good.signed("\n", func(s sent) []string { return []string{"v2", s.time, s.method, s.path, "", s.hash()} })
	full.header.Set("X-Signature", "v2="+full.header.Get("X-Signature"))
	examineRequest(t, full.recorded(), rig.Settings{"REPLICACION_FIRMA_ESTRICTA": "true"}).one(t, passed, "the present settings admit")
}

func TestARouteThatTheGatewayWouldRefuseIsNamed(t *testing.T) {
	t.Parallel()
	request := post(t, rig.Entrante, rig.Reservation(t)).signed("\n", cuerpo).recorded()
	found := examineRequest(t, request, rig.Settings{"REPLICACION_INVERSA_HABILITADA": "false"})
	assert.Equal(t, []string{"REPLICACION_INVERSA_HABILITADA=true"}, found.one(t, failed, "is switched off").Remedy)
	for want, edit := range map[string][2]string{
		"calls POST /api" + rig.Entrante + "/,": {rig.Entrante, "/api" + rig.Entrante + "/"},
		"calls PUT ":                            {"POST", "PUT"},
		"is not a replication route":            {"entrante", "saliente"},
		"Content-Encoding gzip":                 {"Host:", "Content-Encoding: gzip\r\nHost:"},
	} {
		examineRequest(t, strings.Replace(request, edit[0], edit[1], 1)).of(requestCheck).one(t, failed, want)
	}
}

func TestFieldsThatDifferAreNamedOnceEach(t *testing.T) {
	t.Parallel()
	fields := func(request sent) []string {
		return examineRequest(t, request.signed("\n", cuerpo).recorded()).of(fieldsCheck).lines()
	}
	for _, sound := range []sent{post(t, rig.Entrante, rig.Reservation(t)), post(t, rig.Aplicar, rig.Catalogue(t)), get(rig.Estado, "ids=1,2")} {
		assert.Equal(t, []string{"ok: every field has the protocol's name and place"}, fields(sound))
	}
	filtered := rig.Reservation(t).Delete("habitaciones.0.reservacionHabitacionNoMenores").Delete("habitaciones.0.idTipoHabitacion")
	filtered.Set("habitaciones", map[string]any{"2": filtered.Get("habitaciones.0")})
	assert.Equal(t, []string{"failed: habitaciones.2.idTipoHabitacion is missing"}, fields(post(t, rig.Entrante, filtered)))
	body := rig.Reservation(t).Delete("replicaVersion").Set("replica_version", 3).Set("origen", "mostrador").
		Set("reservacion.membresiaNo", nil).Delete("habitaciones.0.idTipoHabitacion").Set("habitaciones.0.extras", "ninguno")
	body.Set("habitaciones", []any{body.Get("habitaciones.0"), body.Get("habitaciones.0")})
	assert.ElementsMatch(t, []string{
		"failed: replica_version is not in the protocol, and replicaVersion is missing: probably the same field under another name",
		"failed: reservacion.membresiaNo is null, and must have a value",
		"failed: habitaciones.0.idTipoHabitacion is missing",
		"failed: habitaciones.0.extras must be a list",
		"warning: origen is not in the protocol, and is ignored",
	}, fields(post(t, rig.Entrante, body)))
	assert.Equal(t, []string{"failed: ids is missing", "warning: ids[] is not in the protocol, and is ignored"}, fields(get(rig.Estado, "ids[]=1")))
	assert.Equal(t, []string{"failed: the body is not one whole JSON object"}, fields(post(t, rig.Entrante, "replicaVersion=3")))
}

func TestARecordingSavedInEachOrdinaryWayGivesTheCleanResult(t *testing.T) {
	t.Parallel()
	const body = "{\n  \"idReplicacion\": 1,\n  \"idReservacion\": 2,\n  \"estado\": \"ERROR\",\n  \"mensaje\": \"Año inválido\"\n}"
	clean := post(t, rig.Veredicto, body).signed("|", cuerpo).recorded()
	head, withLF := strings.TrimSuffix(clean, body), strings.ReplaceAll(clean, "\r\n", "\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	result := func(text string) findings {
		return examineRequest(t, text).where(func(f finding) bool { return f.Check == signatureCheck || f.Check == fieldsCheck })
	}
	want := result(clean)
	want.one(t, failed, "the sender signs {timestamp}|{method}|{path}|{body_sha256}")
	for name, text := range map[string]string{
		"LF": withLF, "CRLF": strings.ReplaceAll(withLF, "\n", "\r\n"), "CR": strings.ReplaceAll(withLF, "\n", "\r"),
		"BOM": "\ufeff" + clean, "UTF-16": utf16, "blank lines": "\n\n" + clean + "\n\n", "a title": "Veredicto del lunes\n" + clean,
		"a whole URL": strings.Replace(clean, "POST /", "POST https://portal.example.com/", 1),
		"lower case":  strings.Replace(clean, "X-Signature: ", "x-signature:", 1),
		"no length":   strings.Replace(clean, "Content-Length", "X-Length", 1) + "\n",
		"chunked":     fmt.Sprintf("%s5\r\n%s\r\n%x\r\n%s\r\n0\r\n\r\n", strings.Replace(head, "Content-Length", "X-Length", 1), body[:5], len(body)-5, body[5:]),
	} {
		assert.Equal(t, want, result(text), name)
	}
}

func TestAFileThatIsNoRequestIsWrongUsage(t *testing.T) {
	t.Parallel()
	for file, want := range map[string]string{
		save(t, `{"estado": "OK"}`): "no request line", save(t, "POST /a\n\nA\xf1o"): "--encoding windows-1252", filepath.Join(t.TempDir(), "absent"): "no such file",
	} {
		code, output := run(t, nil, "--request", file)
		assert.Equal(t, 2, code)
		assert.Contains(t, output, want)
	}
}
