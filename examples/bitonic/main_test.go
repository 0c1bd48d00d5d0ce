package main

import (
	"testing"

	"github.com/gocl/gocl/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func Example() {
	main()
	// Output: 8192 keys are in order
}
