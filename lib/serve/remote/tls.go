package remote

import (
	"crypto/tls"
	"fmt"
	"sync"
	"time"
)

// certificateMaxAge is how soon a renewed certificate is in use.
const certificateMaxAge = 10 * time.Second

// newTLSConfig serves the certificate in two files, and reads them again as connections come. While
// they are no pair, as halfway through a renewal, the last one stays.
func newTLSConfig(certFile, keyFile string, logf func(format string, a ...any)) (*tls.Config, error) {
	var (
		mu      sync.Mutex
		current *tls.Certificate
		readAt  time.Time
	)
	read := func() error {
		readAt = time.Now()
		pair, err := tls.LoadX509KeyPair(certFile, keyFile)
		if err != nil {
			return fmt.Errorf("read --tls-cert and --tls-key: %w", err)
		}
		current = &pair
		return nil
	}
	return &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(readAt) > certificateMaxAge {
			if err := read(); err != nil {
				logf("%v", err)
			}
		}
		return current, nil
	}}, read()
}
