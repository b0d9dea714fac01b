// Package notice puts incidents into words, in Spanish.
package notice

import (
	"embed"
	"errors"
	"fmt"
	html "html/template"
	"slices"
	"strings"
	text "text/template"
	"time"
	"unicode"

	"github.com/espejo-replica/espejo/internal/incident"
	"github.com/espejo-replica/espejo/monitor/internal/incidents"
)

const (
	// maxDetailed is the most incidents whose context a digest shows. Mail readers clip a long message.
	maxDetailed = 10
	// maxCodes is the most codes that a subject line names.
	maxCodes = 20
)

// Message is a notice, ready to send.
type Message struct{ Subject, Text, HTML string }

var (
	//go:embed notice.txt notice.html
	files embed.FS

	functions = text.FuncMap{"date": Date, "line": oneLine, "indent": indent, "next": func(i int) int { return i + 1 }}
	asText    = text.Must(text.New("notice.txt").Funcs(functions).ParseFS(files, "notice.txt"))
	asHTML    = html.Must(html.New("notice.html").Funcs(functions).ParseFS(files, "notice.html"))
)

// tone is what differs between the kinds of notice.
type tone struct{ Prefix, Heading, Colour string }

var tones = map[incidents.Notice]tone{
	incidents.Opening:    {"", "Necesita atención", "#b42318"},
	incidents.Reminder:   {"Recordatorio: ", "Sigue ocurriendo", "#9a5b00"},
	incidents.Resolution: {"Resuelto: ", "Resuelto: ya no hay que hacer nada", "#067647"},
}

// letter is what the templates show.
type letter struct {
	tone
	Subject  string
	Resolved bool
	Detailed bool
	Sections []section
	// Unnamed counts the incidents of the codes that have no section.
	Unnamed int
	// Example is the id of an incident, if there is a stored one.
	Example int64
}

type section struct {
	incidents.Group
	Guide
}

// Rest counts the incidents that the section does not name.
func (s section) Rest() int { return s.Count - len(s.Named) }

// Compose writes a digest's message.
func Compose(digest incidents.Digest) (Message, error) {
	l := letter{tone: tones[digest.Notice], Resolved: digest.Notice == incidents.Resolution}
	total := 0
	for i, group := range digest.Groups {
		total += group.Count
		if len(group.Named) == 0 && i >= maxCodes {
			l.Unnamed += group.Count
			continue
		}
		l.Sections = append(l.Sections, section{group, guideOf(group)})
	}
	l.Subject, l.Detailed = "[Espejo] "+l.Prefix+summary(l.Sections, total), total <= maxDetailed && !l.Resolved
	l.Example = l.Sections[0].Named[0].ID

	var plain, rich strings.Builder
	if err := errors.Join(asText.Execute(&plain, l), asHTML.Execute(&rich, l)); err != nil {
		return Message{}, fmt.Errorf("write the notice: %w", err)
	}
	return Message{Subject: l.Subject, Text: plain.String(), HTML: rich.String()}, nil
}

// guideOf joins the steps of each cause in a group.
func guideOf(group incidents.Group) Guide {
	guide := Guide{Title: Explain(group.Code, "").Title}
	for _, each := range group.Named {
		for _, step := range Explain(each.Code, each.Cause).Steps {
			if !slices.Contains(guide.Steps, step) {
				guide.Steps = append(guide.Steps, step)
			}
		}
	}
	if len(group.Named) == 0 {
		return Explain(group.Code, "")
	}
	return guide
}

// summary always has a "·". That gets the header encoded, so a payload's "=?utf-8?…?=" is not decoded.
func summary(sections []section, total int) string {
	var codes []string
	for _, each := range sections[:min(len(sections), maxCodes)] {
		codes = append(codes, oneLine(incident.Cut(string(each.Code), 24)))
	}
	if len(sections) > maxCodes {
		codes = append(codes, "…")
	}
	switch first := sections[0]; {
	case total == 1:
		return fmt.Sprintf("%s · %s (%s)", codes[0], first.Title, oneLine(incident.Cut(first.Named[0].Subject, 60)))
	case len(sections) == 1:
		return fmt.Sprintf("%s · %s (%d incidencias)", codes[0], first.Title, total)
	}
	return fmt.Sprintf("%s · %d incidencias", strings.Join(codes, ", "), total)
}

// Test is the message that shows that notices arrive.
func Test(now time.Time) Message {
	body := "Este es un mensaje de prueba, enviado el " + Date(now) + ". Los avisos de Espejo llegan aquí. No hay que hacer nada."
	return Message{
		Subject: "[Espejo] Mensaje de prueba", Text: body + "\n",
		HTML: `<!doctype html><html lang="es"><meta name="viewport" content="width=device-width, initial-scale=1"><p>` + body + "</p></html>\n",
	}
}

// Date writes a time as the staff do.
func Date(at time.Time) string { return at.Format("02/01/2006 15:04") }

func breaksLine(r rune) bool { return unicode.IsControl(r) || unicode.In(r, unicode.Zl, unicode.Zp) }

func oneLine(s string) string { return strings.Join(strings.FieldsFunc(s, breaksLine), " ") }

// indent keeps a payload's lines from passing for the notice's own.
func indent(s string) string { return strings.Join(strings.FieldsFunc(s, breaksLine), "\n  ") }
