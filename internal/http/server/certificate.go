package server

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"sync/atomic"
	"time"
)

// A Certificate is a TLS certificate that follows its files as they are renewed.
type Certificate struct {
	certFile, keyFile string
	current           atomic.Pointer[tls.Certificate]
	complaint         string // the last one logged
}

// LoadCertificate reads a chain and its private key, both in PEM.
func LoadCertificate(certFile, keyFile string) (*Certificate, error) {
	c := &Certificate{certFile: certFile, keyFile: keyFile}
	pair, err := c.read()
	if err != nil {
		return nil, err
	}
	c.current.Store(&pair)
	return c, nil
}

func (c *Certificate) read() (tls.Certificate, error) {
	chain, err := os.ReadFile(c.certFile)
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("reading the TLS certificate: %w", err)
	}
	key, err := os.ReadFile(c.keyFile)
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("reading the TLS key: %w", err)
	}
	pair, err := tls.X509KeyPair(chain, key)
	if err == nil && bytes.Count(chain, []byte("-----BEGIN CERTIFICATE-")) > len(pair.Certificate) {
		err = errors.New("the chain is cut short") // which X509KeyPair ignores
	}
	if err != nil {
		return pair, fmt.Errorf("%s and %s are not a certificate and its key in PEM: %w", c.certFile, c.keyFile, err)
	}
	return pair, nil
}

// renew loads the files if they have changed and make a pair, and logs each
// new problem once. It is not safe for concurrent use.
func (c *Certificate) renew(log *slog.Logger) {
	var complaint string
	switch pair, err := c.read(); {
	case err != nil:
		complaint = "keeping the old TLS certificate: " + err.Error()
	case !slices.EqualFunc(pair.Certificate, c.current.Load().Certificate, bytes.Equal):
		c.current.Store(&pair)
		log.Info("took up a new TLS certificate", "expires", pair.Leaf.NotAfter)
	case time.Now().After(pair.Leaf.NotAfter):
		complaint = "the TLS certificate has expired; renew " + c.certFile
	}
	if complaint != "" && complaint != c.complaint {
		log.Warn(complaint)
	}
	c.complaint = complaint
}

func (c *Certificate) config() *tls.Config {
	return &tls.Config{
		MinVersion:     tls.VersionTLS12,
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return c.current.Load(), nil },
	}
}
