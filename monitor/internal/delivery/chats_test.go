package delivery

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachChatGetsItsOwnBody(t *testing.T) {
	const text, slack = "E4\n\n<users/all> [a](b)", `{"text": "E4\n\n&lt;users/all&gt; [a](b)", "mrkdwn": false}`
	const card = `{"type": "message", "attachments": [{"contentType": "application/vnd.microsoft.card.adaptive", "content": {"type": "AdaptiveCard", "version": "1.2", "body": [
		{"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": "E4"}]}, {"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": "<users/all> [a](b)"}]}]}}]}`
	for path, want := range map[string]struct {
		body string
		most int
	}{
		"/services/T0/B0/x":                           {slack, 40_000},
		"/api/webhooks/1/token/slack":                 {slack, 40_000},
		"/v1/spaces/AAA/messages?key=k":               {`{"text": "E4\n\n‹users/all› [a](b)"}`, 4096},
		"/api/webhooks/1/token":                       {`{"content": "E4\n\n<users/all> [a] (b)", "allowed_mentions": {"parse": []}}`, 2050},
		"/workflows/ab/triggers/manual/paths/invoke?": {card, 28_000},
	} {
		body, err := postFor("https://chat.example"+path, text)
		require.NoError(t, err)
		assert.JSONEq(t, want.body, string(body), path)
		long, err := postFor("https://chat.example"+path, strings.Repeat("ñ", 50_000))
		require.NoError(t, err)
		assert.LessOrEqual(t, len(long), want.most, path)
	}
}
