.PHONY: build test lint docs starter accuracy deb dist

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
	go run ./cmd/bayesmilter reference --summary > docs/commands.md.new
	mv docs/commands.md.new docs/commands.md

# CORPORA is a folder of those that docs/accuracy.md lists, each with its index.
SMS_HAM = $(CORPORA)/zh-sms/ham-index
TAUGHT = en-mail zh-mail list-nvdimm list-traps modern notices fr-marketing political tpl-html
STARTER_MAIL = $(TAUGHT:%=--index $(CORPORA)/%/index) --index $(SMS_HAM) --ham classify/data/written/ham --spam classify/data/written/spam

# The spam of zh-sms is left out: it makes everyday Chinese look like spam.
$(SMS_HAM):
	grep '^ham ' $(CORPORA)/zh-sms/index > $@

starter: $(SMS_HAM)
	go run ./cmd/bayesmilter starter $(STARTER_MAIL)

# The figures of docs/accuracy.md.
accuracy: build $(SMS_HAM)
	./bayesmilter starter $(STARTER_MAIL) --site $(CORPORA)/list-nvdimm/index \
		$(patsubst %,--test $(CORPORA)/%/index,$(TAUGHT) bounces enron1) --test $(SMS_HAM)
	for name in en-mail zh-mail zh-sms list-nvdimm enron1 youtube; do \
		for method in "--online" "--online --mislabel 20" "--split time --test-share 50%"; do \
			echo "== $$name $$method"; ./bayesmilter eval --index $(CORPORA)/$$name/index --worst 0 $$method || exit; \
		done; \
	done
	for name in en-mail zh-mail; do ./bayesmilter evasion --index $(CORPORA)/$$name/index || exit; done

# A Debian package for this machine, or with ARCHS="amd64 arm64" for others.
deb:
	packaging/build.sh deb $(or $(ARCHS),$(shell go env GOHOSTARCH))

dist:
	packaging/build.sh tar $(or $(ARCHS),amd64 arm64)
