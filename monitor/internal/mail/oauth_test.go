package mail_test

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espejo-replica/espejo/internal/dbtest"
	"github.com/espejo-replica/espejo/internal/settings"
	"github.com/espejo-replica/espejo/internal/smtptest"
	"github.com/espejo-replica/espejo/monitor/internal/delivery"
	"github.com/espejo-replica/espejo/monitor/internal/mail"
)

func byToken(issuer *smtptest.Issuer, changes values) values {
	all := values{"MAIL_OAUTH_TOKEN_URL": issuer.URL, "MAIL_OAUTH_CLIENT_ID": smtptest.ClientID, "MAIL_OAUTH_CLIENT_SECRET": smtptest.ClientSecret}
	maps.Copy(all, changes)
	return all
}

func likeMicrosoft(issuer *smtptest.Issuer) smtptest.Options {
	return smtptest.Options{STARTTLS: true, Logins: []string{"LOGIN", "XOAUTH2"}, Issuer: issuer}
}

func TestATokenServesUntilItExpiresOrIsRefused(t *testing.T) {
	for seconds, want := range map[int]int{3600: 1, 1: 2} {
		issuer := smtptest.StartIssuer(t, seconds)
		server := smtptest.Start(t, likeMicrosoft(issuer))
		post := sender(t, server, byToken(issuer, nil))
		require.NoError(t, post.Check(t.Context()))
		require.NoError(t, post.Send(t.Context(), parcel))
		assert.Equal(t, "XOAUTH2", server.Mails()[0].Login, "though a password is left over")
		assert.Len(t, issuer.Issued(), want)

		issuer.Revoke()
		assert.Equal(t, seconds == 1, post.Send(t.Context(), parcel) == nil)
		require.NoError(t, post.Send(t.Context(), parcel))
	}
}

func TestAFailureOfOAuthNamesItsSettingAndNoSecret(t *testing.T) {
	issuer := smtptest.StartIssuer(t, 3600)
	nowhere, err := dbtest.FreeAddr()
	require.NoError(t, err)
	for want, each := range map[string]struct {
		server   smtptest.Options
		settings values
	}{
		"invalid_client.*MAIL_OAUTH_CLIENT_SECRET, which expires": {likeMicrosoft(issuer), values{"MAIL_OAUTH_CLIENT_SECRET": "s3creto"}},
		"check MAIL_OAUTH_TOKEN_URL and the firewall":             {likeMicrosoft(issuer), values{"MAIL_OAUTH_TOKEN_URL": "http://" + nowhere}},
		"SMTP.SendAsApp and access to the mailbox":                {likeMicrosoft(issuer), values{"MAIL_USERNAME": "otro@example.com"}},
		"never sent in the clear":                                 {smtptest.Options{Logins: []string{"XOAUTH2"}, Issuer: issuer}, nil},
		"offers no login by XOAUTH2":                              {smtptest.Options{STARTTLS: true, Logins: []string{"PLAIN"}}, nil},
	} {
		err := sender(t, smtptest.Start(t, each.server), byToken(issuer, each.settings)).Send(t.Context(), parcel)
		require.Error(t, err, want)
		assert.Regexp(t, want, err.Error())
		for _, hidden := range append(issuer.Issued(), "s3creto", smtptest.ClientSecret, "\n") {
			assert.NotContains(t, err.Error(), hidden)
		}
		assert.NotErrorAs(t, err, new(delivery.RefusalError))
	}
}

func TestHalfOfOAuthsSettingsNamesTheRest(t *testing.T) {
	staff := values{"REPLICACION_MONITOREO_CORREOS": "ops@example.com"}
	_, err := settings.Parse[mail.Config](settings.Source{staff, {"MAIL_OAUTH_CLIENT_ID": "espejo"}})
	for _, name := range []string{"MAIL_OAUTH_TENANT", "MAIL_OAUTH_CLIENT_SECRET", "MAIL_USERNAME"} {
		require.ErrorContains(t, err, name+" is required")
	}
	_, err = settings.Parse[mail.Config](settings.Source{staff, {"MAIL_HOST": "smtp.example.com", "MAIL_OAUTH_TOKEN_URL": "http://login.example.com"}})
	require.ErrorContains(t, err, "MAIL_OAUTH_TOKEN_URL must be an https URL")
}
