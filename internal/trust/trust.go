// Package trust judges a server's certificate by a file of the installation's own.
package trust

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
)

// Read returns the certificates of a PEM file.
func Read(path string) (*x509.CertPool, error) {
	certificates, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("%s holds no PEM certificate", path)
	}
	return roots, nil
}

// Chain leads from the server's certificate to one of roots, whatever names it bears.
func Chain(server tls.ConnectionState, roots *x509.CertPool) ([]*x509.Certificate, error) {
	options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
	for _, certificate := range server.PeerCertificates[1:] {
		options.Intermediates.AddCert(certificate)
	}
	chains, err := server.PeerCertificates[0].Verify(options)
	if err != nil {
		return nil, &tls.CertificateVerificationError{UnverifiedCertificates: server.PeerCertificates, Err: err}
	}
	return chains[0], nil
}
