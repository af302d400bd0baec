// Package control lets a command call the site: the daemon's, over a socket,
// or when no daemon runs, one that the command opens itself.
//
// As in net/rpc, the calls are found by reflection: they are the exported
// methods of a [Part] that have the form of a [Method]. On the wire a call is
// two gob values, its name and its request, and the answer is a third.
package control

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"path"
	"reflect"
	"runtime"

	"bayesmilter/internal/history"
	"bayesmilter/internal/learner"
	"bayesmilter/internal/site"
)

// A Part is the site, or a part of it that takes calls of its own.
type Part interface {
	*site.Site | *learner.Learner | *history.History
}

func partOf[P Part](s *site.Site) (part P) {
	switch p := any(&part).(type) {
	case **site.Site:
		*p = s
	case **learner.Learner:
		*p = s.Learner()
	case **history.History:
		*p = s.History()
	}
	return part
}

// A Method is a method expression, such as (*site.Site).Status.
type Method[P Part, Request, Reply any] = func(P, context.Context, Request) (Reply, error)

// An envelope lets gob carry values that it would refuse on their own, such as nil.
type envelope[T any] struct {
	Value T
	Error string
}

// Call runs a method on the client's site.
func Call[P Part, Request, Reply any](ctx context.Context, client *Client, method Method[P, Request, Reply], request Request) (Reply, error) {
	if client.site != nil {
		return method(partOf[P](client.site), ctx, request)
	}
	var answer envelope[Reply]
	err := client.exchange(ctx, func(l *link) error {
		if err := errors.Join(l.out.Encode(nameOf(method)), l.out.Encode(envelope[Request]{Value: request})); err != nil {
			return err
		}
		return l.in.Decode(&answer)
	})
	if err == nil && answer.Error != "" {
		err = errors.New(answer.Error)
	}
	return answer.Value, err
}

// nameOf returns the name of a call, such as "*site.Site.Status".
func nameOf[P Part, Request, Reply any](method Method[P, Request, Reply]) string {
	return reflect.TypeFor[P]().String() + path.Ext(runtime.FuncForPC(reflect.ValueOf(method).Pointer()).Name())
}

// calls are methods bound to their parts, by name.
type calls map[string]reflect.Value

// callsOf returns the calls that a part takes.
func callsOf[P Part](part P) calls {
	found := calls{}
	for method, bound := range reflect.ValueOf(part).Methods() {
		if t := bound.Type(); t.NumIn() == 2 && t.In(0) == reflect.TypeFor[context.Context]() &&
			t.NumOut() == 2 && t.Out(1) == reflect.TypeFor[error]() {
			found[reflect.TypeFor[P]().String()+"."+method.Name] = bound
		}
	}
	return found
}

// answer reads a method's request, runs it and sends its reply.
func answer(ctx context.Context, method reflect.Value, in *gob.Decoder, out *gob.Encoder) error {
	request := envelopeOf(method.Type().In(1))
	if err := in.DecodeValue(request); err != nil {
		return fmt.Errorf("reading a request: %w", err)
	}
	results := method.Call([]reflect.Value{reflect.ValueOf(ctx), request.Field(0)})
	if err, failed := reflect.TypeAssert[error](results[1]); failed {
		return refuse(out, err.Error())
	}
	reply := envelopeOf(results[0].Type())
	reply.Field(0).Set(results[0])
	return out.EncodeValue(reply)
}

// envelopeOf returns an empty [envelope] for a type that is known only at run time.
func envelopeOf(t reflect.Type) reflect.Value {
	return reflect.New(reflect.StructOf([]reflect.StructField{{Name: "Value", Type: t}})).Elem()
}

func refuse(out *gob.Encoder, why string) error { return out.Encode(struct{ Error string }{why}) }
