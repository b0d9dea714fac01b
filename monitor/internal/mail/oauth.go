package mail

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/wneessen/go-mail/smtp"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/espejo-replica/espejo/internal/settings"
)

const microsoftHost = "smtp.office365.com"

// OAuth is an application's login by XOAUTH2, with client credentials. Its defaults are those of Microsoft 365.
type OAuth struct {
	Tenant       string          `env:"MAIL_OAUTH_TENANT"`
	ClientID     string          `env:"MAIL_OAUTH_CLIENT_ID"`
	ClientSecret settings.Secret `env:"MAIL_OAUTH_CLIENT_SECRET"`
	TokenURL     string          `env:"MAIL_OAUTH_TOKEN_URL"`
	Scope        string          `env:"MAIL_OAUTH_SCOPE" envDefault:"https://outlook.office365.com/.default"`
}

func (o OAuth) wanted() bool { return o.Tenant+o.ClientID+string(o.ClientSecret)+o.TokenURL != "" }

func (o OAuth) tokenURL() string {
	return cmp.Or(o.TokenURL, "https://login.microsoftonline.com/"+url.PathEscape(o.Tenant)+"/oauth2/v2.0/token")
}

func (c Config) validateOAuth(problems *settings.Problems) {
	const required = "is required for a login by OAuth"
	o := c.OAuth
	if o.Tenant == "" && o.TokenURL == "" {
		problems.Addf("MAIL_OAUTH_TENANT", required+", unless MAIL_OAUTH_TOKEN_URL is set")
	}
	if o.ClientID == "" {
		problems.Addf("MAIL_OAUTH_CLIENT_ID", required)
	}
	if o.ClientSecret == "" {
		problems.Addf("MAIL_OAUTH_CLIENT_SECRET", required)
	}
	if c.Username == "" {
		problems.Addf("MAIL_USERNAME", required+": the mailbox that sends")
	}
	if at, err := url.Parse(o.tokenURL()); err != nil || at.Host == "" ||
		at.Scheme != "https" && (at.Scheme != "http" || !net.ParseIP(at.Hostname()).IsLoopback()) {
		problems.Addf("MAIL_OAUTH_TOKEN_URL", "must be an https URL")
	}
}

// tokens keeps each OAuth's *oauth2.Token, since a provider throttles a client that asks for one at every mail.
var tokens sync.Map

// tokenClient follows no redirect, which would carry the secret elsewhere.
var tokenClient = &http.Client{
	Timeout:       greetingTimeout,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

func (o OAuth) token(ctx context.Context) (string, error) {
	if kept, ok := tokens.Load(o); ok && kept.(*oauth2.Token).Valid() {
		return kept.(*oauth2.Token).AccessToken, nil
	}
	token, err := (&clientcredentials.Config{
		ClientID: o.ClientID, ClientSecret: string(o.ClientSecret), TokenURL: o.tokenURL(),
		Scopes: strings.Fields(o.Scope), AuthStyle: oauth2.AuthStyleInParams,
	}).Token(context.WithValue(ctx, oauth2.HTTPClient, tokenClient))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		// Its own text would quote the whole reply, which may echo the request.
		said := strings.ReplaceAll(refusal.ErrorCode+" "+refusal.ErrorDescription, string(o.ClientSecret), o.ClientSecret.String())
		return "", fmt.Errorf("the OAuth server gave no token (HTTP %d %.300q); check MAIL_OAUTH_TENANT, MAIL_OAUTH_CLIENT_ID and "+
			"MAIL_OAUTH_CLIENT_SECRET, which expires", refusal.Response.StatusCode, strings.TrimSpace(said))
	} else if err != nil {
		return "", fmt.Errorf("cannot get an OAuth token: %w; check MAIL_OAUTH_TOKEN_URL and the firewall", err)
	}
	tokens.Store(o, token)
	return token.AccessToken, nil
}

func (s session) loginByToken(ctx context.Context) error {
	if _, encrypted := s.TLSConnectionState(); !encrypted {
		return errors.New("the mail server does not offer STARTTLS, and an OAuth token is never sent in the clear; check MAIL_HOST and MAIL_PORT")
	}
	if _, list := s.Extension("AUTH"); !slices.Contains(strings.Fields(strings.ToUpper(list)), "XOAUTH2") {
		return errors.New("the mail server offers no login by XOAUTH2; check MAIL_HOST, or unset the MAIL_OAUTH_* settings to use MAIL_PASSWORD")
	}
	token, err := s.config.OAuth.token(ctx)
	if err != nil {
		return err
	}
	if err := s.Auth(smtp.XOAuth2Auth(s.config.Username, token)); err != nil {
		tokens.Delete(s.config.OAuth) // a permission granted meanwhile is only in a new one
		return fmt.Errorf("the mail server refused the OAuth token (authentication): %w; check that the application has the permission "+
			"SMTP.SendAsApp and access to the mailbox in MAIL_USERNAME, and that this mailbox may use SMTP AUTH", err)
	}
	return nil
}
