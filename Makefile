.PHONY: build test lint docs starter deb dist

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

# CORPORA is a folder of those that docs/accuracy.md lists, each with its index.
TAUGHT = en-mail zh-mail zh-sms list-nvdimm list-traps modern notices fr-marketing political tpl-html
STARTER_MAIL = $(TAUGHT:%=--index $(CORPORA)/%/index) --ham classify/data/written/ham --spam classify/data/written/spam

starter:
	go run ./cmd/bayesmilter starter $(STARTER_MAIL)

# A Debian package for this machine, or with ARCHS="amd64 arm64" for others.
deb:
	packaging/build.sh deb $(or $(ARCHS),$(shell go env GOHOSTARCH))

dist:
	packaging/build.sh tar $(or $(ARCHS),amd64 arm64)
