// Package certtest makes certificates for a test's own servers.
package certtest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Files are the paths of PEM files.
type Files struct{ Authority, Certificate, Key string }

// Issue makes a new authority, and its certificate for the address 127.0.0.1 and no name.
func Issue(t testing.TB) Files {
	t.Helper()
	folder := t.TempDir()
	save := func(name, kind string, der []byte) string {
		path := filepath.Join(folder, name)
		require.NoError(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	authority, authorityKey := draft(t, "authority")
	authority.IsCA, authority.KeyUsage = true, x509.KeyUsageCertSign
	server, serverKey := draft(t, "server")
	server.IPAddresses = []net.IP{net.IPv4(127, 0, 0, 1)}
	sign := func(subject *x509.Certificate, key *ecdsa.PrivateKey) string {
		der, err := x509.CreateCertificate(rand.Reader, subject, authority, key.Public(), authorityKey)
		require.NoError(t, err)
		return save(subject.Subject.CommonName+".pem", "CERTIFICATE", der)
	}
	key, err := x509.MarshalPKCS8PrivateKey(serverKey)
	require.NoError(t, err)
	return Files{sign(authority, authorityKey), sign(server, serverKey), save("key.pem", "PRIVATE KEY", key)}
}

func draft(t testing.TB, name string) (*x509.Certificate, *ecdsa.PrivateKey) {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	return &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, BasicConstraintsValid: true,
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(1, 0, 0),
	}, key
}
