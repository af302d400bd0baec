package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"

	"bayesmilter/internal/config"
	"bayesmilter/internal/credentials"
)

func connect(c config.Cluster) (*redis.Client, error) {
	options, err := redis.ParseURL(c.URL)
	if err != nil {
		return nil, errors.New("cluster.url is not a Redis URL") // err might quote its password
	}
	if c.CAFile != "" && options.TLSConfig != nil {
		if options.TLSConfig.RootCAs, err = credentials.Authorities(c.CAFile); err != nil {
			return nil, fmt.Errorf("cluster.ca_file: %w", err)
		}
	}
	if c.PasswordFile != "" {
		// It is read for each connection, so that changing it needs no restart.
		user := options.Username
		options.CredentialsProviderContext = func(context.Context) (string, string, error) {
			password, err := credentials.Password(c.PasswordFile)
			return user, password, err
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
