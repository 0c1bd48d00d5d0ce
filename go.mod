module github.com/gocl/gocl

go 1.26.0

require (
	github.com/ebitengine/purego v0.11.3
	golang.org/x/sync v0.25.0
	golang.org/x/sys v0.51.0
	golang.org/x/text v0.45.0
)

require pgregory.net/rapid v1.3.0
