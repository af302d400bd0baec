.PHONY: build test lint docs

build:
	CGO_ENABLED=0 go build -o bayesmilter ./cmd/bayesmilter

# With only Go installed, the tests that need Postfix and the like are skipped.
test:
	go test -timeout 40m $(TESTFLAGS) ./...

lint:
	go vet ./...
	golangci-lint run

# The command reference comes from the commands' own help.
docs:
	go run ./cmd/bayesmilter reference > docs/commands.md.new
	mv docs/commands.md.new docs/commands.md
