package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/redis/go-redis/v9"
)

// refused begins the name of each task that stands for a command which Redis refuses.
const refused = "Redis refuses "

// remedies are for the errors that begin with these words.
var remedies = map[string]string{
	"NOPERM":              "its ACL must allow the commands and keys that docs/cluster.md lists",
	"ERR unknown command": "it must be Redis 6.2 or later, without renamed commands",
	"MOVED":               "a Redis Cluster of several shards is not supported: name a single server",
	"CLUSTERDOWN":         "it is in cluster mode and does not serve all slots: name a single server",
	"READONLY":            "it is a replica: name the primary",
	"OOM":                 "it needs a higher maxmemory",
}

// A refusalHook reports each command that Redis refuses, whichever task sent it.
// The tasks themselves would see only that another node does not reply.
type refusalHook struct{ node *Node }

func (refusalHook) DialHook(next redis.DialHook) redis.DialHook { return next }

func (h refusalHook) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		err := next(ctx, cmd)
		h.note(ctx, cmd, err)
		return err
	}
}

func (h refusalHook) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		err := next(ctx, cmds)
		for _, cmd := range cmds {
			h.note(ctx, cmd, cmd.Err())
		}
		return err
	}
}

func (h refusalHook) note(ctx context.Context, cmd redis.Cmder, err error) {
	if cmd.Name() == "hello" { // the library does without it
		return
	}
	if err == nil || errors.Is(err, redis.Nil) {
		h.node.report(ctx, refused+describe(cmd), nil)
		return
	}
	for code, remedy := range remedies {
		if strings.HasPrefix(err.Error(), code) {
			h.node.report(ctx, refused+describe(cmd), fmt.Errorf("%s (%w)", remedy, err))
		}
	}
}

// describe names a command and its key, as an ACL would.
func describe(cmd redis.Cmder) string {
	name := strings.ToUpper(cmd.Name())
	for _, arg := range cmd.Args() {
		switch key, _ := arg.(string); {
		case strings.HasPrefix(key, inboxPrefix):
			return name + " on " + inboxPrefix + "*"
		case strings.HasPrefix(key, "bayesmilter:"):
			return name + " on " + key
		}
	}
	return name
}
