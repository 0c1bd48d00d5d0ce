# IMAGE is the photograph that `make demo` filters, and REGISTRY the cl.xml that `make generate` reads.
export IMAGE
REGISTRY ?= cl.xml
export CGO_ENABLED = 0

# Results depend on the drivers, which Go's test cache does not see. Packages take turns, since some tests
# keep every core busy and others check deadlines.
GO_TEST = go test -count=1 -shuffle=on -p 1
TEST_PACKAGES = libclblast1
LINT = github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

.PHONY: demo test test-all test-race lint bench generate

demo:
	@scripts/need device
	@if [ -n "$$IMAGE" ]; then go run ./examples/sobel -- "$$IMAGE" edges.png; else go run ./examples/sobel -draw 1600x1000 edges.png; fi

test:
	@scripts/need device $(TEST_PACKAGES)
	$(GO_TEST) ./...

test-all: test
	scripts/on pocl7 $(GO_TEST) ./...
	scripts/on intel $(GO_TEST) ./...
	scripts/on oclgrind $(GO_TEST) ./...
	scripts/on discrete $(GO_TEST) ./...

test-race:
	@scripts/need device gcc $(TEST_PACKAGES)
	CGO_ENABLED=1 $(GO_TEST) -race ./...

lint:
	go vet ./...
	go run $(LINT) run ./...

bench:
	@scripts/need device gcc libc6-dev opencl-c-headers
	go run ./bench/core

generate:
	go run ./internal/rawgen $(REGISTRY)
