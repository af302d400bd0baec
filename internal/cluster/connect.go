package cluster

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"

	"bayesmilter/internal/config"
)

func connect(c config.Cluster) (*redis.Client, error) {
	options, err := redis.ParseURL(c.URL)
	if err != nil {
		return nil, errors.New("cluster.url is not a Redis URL") // err might quote its password
	}
	if c.CAFile != "" && options.TLSConfig != nil {
		pem, err := os.ReadFile(c.CAFile)
		if err != nil {
			return nil, err
		}
		if options.TLSConfig.RootCAs = x509.NewCertPool(); !options.TLSConfig.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%s holds no PEM certificate", c.CAFile)
		}
	}
	if c.PasswordFile != "" {
		// It is read for each connection, so that changing it needs no restart.
		user := options.Username
		options.CredentialsProviderContext = func(context.Context) (string, string, error) {
			password, err := os.ReadFile(c.PasswordFile)
			return user, strings.TrimRight(strings.TrimPrefix(string(password), "\ufeff"), "\r\n"), err
		}
	}
	// Our own loops try again, and say once what the library would log each time.
	logging.Disable()
	options.MaxRetries, options.DialerRetries = -1, 1
	options.DialTimeout, options.ReadTimeout, options.WriteTimeout = 3*time.Second, 10*time.Second, 10*time.Second
	options.DisableIdentity = true
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	return redis.NewClient(options), nil
}
