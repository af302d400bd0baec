.PHONY: build test lint

build:
	CGO_ENABLED=0 go build -o bayesmilter ./cmd/bayesmilter

# With only Go installed, the tests that need Postfix and the like are skipped.
test:
	go test -timeout 40m $(TESTFLAGS) ./...

lint:
	go vet ./...
	golangci-lint run
