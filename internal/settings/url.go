package settings

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// URL is one of Laravel's connection URLs. Each part that it has wins over that part's own setting.
type URL struct {
	// names are the settings that may hold it; the first that is set counts.
	names   []string
	schemes []string
	// parts gives Laravel's word for each setting, which is also its name in the URL's query.
	parts map[string]string
}

// The connection URLs.
var (
	DatabaseURL = URL{
		names:   []string{"DB_URL", formerDatabaseURL},
		schemes: []string{"mysql", "mariadb", "sqlite"},
		parts: map[string]string{
			"DB_CONNECTION": "driver", "DB_HOST": "host", "DB_PORT": "port", "DB_DATABASE": "database",
			"DB_USERNAME": "username", "DB_PASSWORD": "password", "DB_SOCKET": "unix_socket",
			"DB_SSL_MODE": "ssl-mode", "MYSQL_ATTR_SSL_CA": "ssl-ca",
		},
	}
	MailURL = URL{
		names:   []string{"MAIL_URL"},
		schemes: []string{"smtp", "smtps"},
		parts: map[string]string{
			"MAIL_SCHEME": "scheme", "MAIL_HOST": "host", "MAIL_PORT": "port", "MAIL_USERNAME": "username", "MAIL_PASSWORD": "password",
			"MAIL_ENCRYPTION": "encryption", "MAIL_EHLO_DOMAIN": "local_domain", "MAIL_VERIFY_PEER": "verify_peer",
			"MAIL_REQUIRE_TLS": "require_tls",
		},
	}
)

// formerDatabaseURL is the name up to Laravel 10. Other programs use it too, for other kinds of database.
const formerDatabaseURL = "DATABASE_URL"

// Check tells whether the URL can be used, given the values of its names. If not, it records why, and quotes none of it.
func (u URL) Check(problems *Problems, values ...Secret) bool {
	name, _, err := u.choose(func(name string) string { return string(values[slices.Index(u.names, name)]) })
	if err != nil {
		problems.Addf(name, "%v", err)
	}
	return err == nil
}

// part gives what the URL says of a setting, if anything.
func (u URL) part(source Source, setting string) (value string, found bool) {
	if word := u.parts[setting]; word != "" {
		_, parts, _ := u.choose(source.Get) // Check tells of a bad one
		value, found = parts[word]
	}
	return value, found
}

func (u URL) choose(get func(name string) string) (name string, parts map[string]string, err error) {
	for _, name := range u.names {
		text := strings.TrimSpace(get(name))
		switch known := slices.Contains(u.schemes, schemeOf(text)); {
		case known:
			if parts, err = parseURL(text); err == nil {
				err = u.knowsTLSOptions(parts)
			}
			return name, parts, err
		case text != "" && name != formerDatabaseURL:
			return name, nil, errors.New("must start with " + strings.Join(u.schemes, ":// or ") + "://")
		}
	}
	return "", nil, nil
}

// synonyms are other clients' spellings of the options about TLS.
var synonyms = map[string]string{
	"ssl-mode": "ssl-mode", "sslmode": "ssl-mode", "ssl_mode": "ssl-mode", "tls": "ssl-mode", "ssl": "ssl-mode", "sslca": "ssl-ca", "ssl_ca": "ssl-ca",
}

var aboutTLS = regexp.MustCompile(`(?i)ssl|tls|cert|encrypt|fingerprint|secure`)

// knowsTLSOptions refuses an option that may ask for more safety than Espejo would give by ignoring it.
func (u URL) knowsTLSOptions(parts map[string]string) error {
	known := slices.Sorted(maps.Values(u.parts))
	for _, word := range slices.Sorted(maps.Keys(parts)) {
		if aboutTLS.MatchString(word) && !slices.Contains(known, word) && (word != "auto_tls" || parts[word] != "true") {
			known = slices.DeleteFunc(known, func(option string) bool { return !aboutTLS.MatchString(option) })
			return fmt.Errorf("has the option %q, which Espejo does not know; about TLS it reads %s", word, strings.Join(known, " and "))
		}
	}
	return nil
}

func schemeOf(text string) string {
	switch scheme, _, _ := strings.Cut(strings.ToLower(text), ":"); scheme {
	case "mysql2":
		return "mysql"
	case "sqlite3":
		return "sqlite"
	default:
		return scheme
	}
}

var (
	// PHP takes in a password much that net/url refuses, such as a bare % or ^, and net/url's errors quote it.
	urlShape = regexp.MustCompile(`^\w+://(?:(?P<username>[^:/?#]*)(?::(?P<password>[^/?#]*))?@)?` +
		`(?:\[(?P<host>[^\]@/]+)\]|(?P<host>[^:/?#@]+))?(?::(?P<port>\d+)?)?(?:/(?P<database>[^?#]+)?)?(?:\?(?P<query>[^#]*))?(?:#.*)?$`)
	// An @ past the host means that a bare / ? or # has cut the password, whose rest would be shown as a host or a database.
	cutPassword = regexp.MustCompile(`^\w+://[^/?#]+[/?#].*@`)
	escaped     = regexp.MustCompile(`(?:%[[:xdigit:]]{2})+`)

	errMalformedURL = errors.New("must look like scheme://user:password@host:port/name; within a part, write / as %2F, ? as %3F, # as %23 and @ as %40")
)

// parseURL follows Laravel's ConfigurationUrlParser: the query wins over the other parts.
func parseURL(text string) (map[string]string, error) {
	at := urlShape.FindStringSubmatchIndex(text)
	if at == nil || cutPassword.MatchString(text) {
		return nil, errMalformedURL
	}
	parts := map[string]string{"driver": schemeOf(text)}
	if parts["driver"] == "smtps" {
		parts["scheme"] = "smtps"
	}
	var query url.Values
	for i, word := range urlShape.SubexpNames() {
		if word == "" || at[2*i] < 0 {
			continue
		}
		if raw := text[at[2*i]:at[2*i+1]]; word == "query" {
			query, _ = url.ParseQuery(raw) // a pair that cannot be read counts as missing
		} else if raw != "null" {
			parts[word] = escaped.ReplaceAllStringFunc(raw, unescape)
		}
	}
	for word, values := range query {
		parts[cmp.Or(synonyms[strings.ToLower(word)], word)] = laravelValue(values[len(values)-1])
	}
	if _, err := strconv.ParseUint(parts["port"], 10, 16); err != nil && parts["port"] != "" {
		return nil, errMalformedURL
	}
	return parts, nil
}

func unescape(escapes string) string {
	text, _ := url.PathUnescape(escapes) // they are well formed
	return text
}
