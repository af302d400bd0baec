package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"

	"bayesmilter/internal/config"
)

// A question goes by Pub/Sub to the nodes that are running, and is stored
// nowhere. Its message is the channel for the answers, a space and the question.

// ErrNoAnswer means that no running node had an answer.
var ErrNoAnswer = errors.New("no running host has an answer")

// maxAnswering bounds the questions that one node works on at a time.
const maxAnswering = 8

// questionChannel has the database in its name: channels are common to all.
func questionChannel(client *redis.Client) string {
	return fmt.Sprint("bayesmilter:questions:", client.Options().DB)
}

// Ask puts a question to every node that runs [Answer], and returns the first
// answer that is not empty. It waits until ctx's deadline at most.
func Ask(ctx context.Context, c config.Cluster, question string) (string, error) {
	client, err := connect(c)
	if err != nil {
		return "", err
	}
	defer client.Close()
	back := "bayesmilter:answers:" + rand.Text()
	answers := client.Subscribe(ctx, back)
	defer answers.Close()
	if _, err := answers.Receive(ctx); err != nil { // the subscription's confirmation
		return "", err
	}
	asked, err := client.Publish(ctx, questionChannel(client), back+" "+question).Result()
	if err != nil {
		return "", err
	}
	for range asked {
		answer, err := answers.ReceiveMessage(ctx)
		if err != nil {
			return "", err
		}
		if answer.Payload != "" {
			return answer.Payload, nil
		}
	}
	return "", ErrNoAnswer
}

// Answer answers questions until ctx ends, and outlasts a Redis that is down.
// The function returns "" for one that is not this node's to answer.
func Answer(ctx context.Context, c config.Cluster, answer func(question string) string) error {
	client, err := connect(c)
	if err != nil {
		return err
	}
	defer client.Close()
	questions := client.Subscribe(ctx, questionChannel(client))
	defer context.AfterFunc(ctx, func() { _ = questions.Close() })()
	messages := questions.Channel()
	var workers sync.WaitGroup
	for range maxAnswering {
		workers.Go(func() {
			for m := range messages {
				back, question, _ := strings.Cut(m.Payload, " ")
				client.Publish(context.WithoutCancel(ctx), back, answer(question)) // if it is lost, the asker says so
			}
		})
	}
	workers.Wait()
	return nil
}
