package delivery

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/espejo-replica/espejo/internal/incident"
)

// chats are known by the path of their webhooks, which also holds behind a proxy. Each length, in bytes
// before escaping, is well within what that service documents.
var chats = []struct {
	path *regexp.Regexp
	post func(text string) ([]byte, error)
}{
	{regexp.MustCompile(`/v1/spaces/[^/]+/messages$`), googleChatPost},
	{regexp.MustCompile(`/api/(v\d+/)?webhooks/[^/]+/[^/]+/?$`), discordPost},
	{regexp.MustCompile(`/webhookb2/|/workflows/[^/]+/triggers/`), teamsPost},
}

// postFor gives the body that a webhook takes. Any that is not known gets Slack's, which Mattermost and others accept too.
func postFor(address, text string) ([]byte, error) {
	parsed, err := url.Parse(address)
	if err != nil {
		return nil, withoutURL(err)
	}
	for _, chat := range chats {
		if chat.path.MatchString(parsed.Path) {
			return chat.post(text)
		}
	}
	return slackPost(text)
}

// slackEscaper keeps a payload's text from becoming a link or a mention.
var slackEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// slackPost stays below the 40,000 characters at which Slack cuts a post.
func slackPost(text string) ([]byte, error) {
	return json.Marshal(struct {
		Text     string `json:"text"`
		Markdown bool   `json:"mrkdwn"`
	}{Text: incident.Cut(slackEscaper.Replace(text), 35_000)})
}

// googleChatPost has no other field, since Google refuses one that it does not know. It has no escape for <users/all> either.
func googleChatPost(text string) ([]byte, error) {
	return json.Marshal(struct {
		Text string `json:"text"`
	}{incident.Cut(strings.NewReplacer("<", "‹", ">", "›").Replace(text), 4000)})
}

// discordPost is within 2,000 characters, mentions nobody, and makes no link of [text](address).
func discordPost(text string) ([]byte, error) {
	type mentions struct {
		Parse []string `json:"parse"`
	}
	return json.Marshal(struct {
		Content  string   `json:"content"`
		Mentions mentions `json:"allowed_mentions"`
	}{Content: incident.Cut(strings.ReplaceAll(text, "](", "] ("), 2000)})
}

// teamsPost is an Adaptive Card within 28 KB. A TextRun, unlike a TextBlock, reads no Markdown.
func teamsPost(text string) ([]byte, error) {
	type element struct {
		Type    string    `json:"type"`
		Text    string    `json:"text,omitzero"`
		Inlines []element `json:"inlines,omitzero"`
		Version string    `json:"version,omitzero"`
		Body    []element `json:"body,omitzero"`
	}
	type attachment struct {
		ContentType string  `json:"contentType"`
		Content     element `json:"content"`
	}
	const mostLines = 100
	card := element{Type: "AdaptiveCard", Version: "1.2"}
	lines := strings.FieldsFunc(incident.Cut(text, 8000), func(r rune) bool { return r == '\n' })
	for _, line := range lines[:min(len(lines), mostLines)] {
		card.Body = append(card.Body, element{Type: "RichTextBlock", Inlines: []element{{Type: "TextRun", Text: line}}})
	}
	return json.Marshal(struct {
		Type        string       `json:"type"`
		Attachments []attachment `json:"attachments"`
	}{"message", []attachment{{"application/vnd.microsoft.card.adaptive", card}}})
}
