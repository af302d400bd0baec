// Package control lets a command call the site: the daemon's, over a socket,
// or when no daemon runs, one that the command opens itself.
//
// On the wire a call is two gob values, its name and its request, and the
// answer is a third.
package control

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"

	"bayesmilter/internal/site"
)

// A Call is a method of the site that can be called through a [Client].
type Call[Request, Reply any] struct {
	name   string
	method func(*site.Site, context.Context, Request) (Reply, error)
}

func call[Request, Reply any](name string, method func(*site.Site, context.Context, Request) (Reply, error)) Call[Request, Reply] {
	return Call[Request, Reply]{name, method}
}

// An envelope lets gob carry values that it would refuse on their own, such as nil.
type envelope[T any] struct {
	Value T
	Error string
}

// Do makes the call.
func (c Call[Request, Reply]) Do(ctx context.Context, client *Client, request Request) (Reply, error) {
	if client.site != nil {
		return c.method(client.site, ctx, request)
	}
	var answer envelope[Reply]
	err := client.exchange(ctx, func(l *link) error {
		if err := errors.Join(l.out.Encode(c.name), l.out.Encode(envelope[Request]{Value: request})); err != nil {
			return err
		}
		return l.in.Decode(&answer)
	})
	if err == nil && answer.Error != "" {
		err = errors.New(answer.Error)
	}
	return answer.Value, err
}

// A handler is a call as the server sees it.
type handler interface {
	callName() string
	serve(context.Context, *site.Site, *gob.Decoder, *gob.Encoder) error
}

func (c Call[Request, Reply]) callName() string { return c.name }

func (c Call[Request, Reply]) serve(ctx context.Context, s *site.Site, in *gob.Decoder, out *gob.Encoder) error {
	var request envelope[Request]
	if err := in.Decode(&request); err != nil {
		return fmt.Errorf("reading %s: %w", c.name, err)
	}
	reply, err := c.method(s, ctx, request.Value)
	if err != nil {
		return out.Encode(envelope[Reply]{Error: err.Error()})
	}
	return out.Encode(envelope[Reply]{Value: reply})
}
