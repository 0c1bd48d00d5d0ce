package main

import (
	"testing"

	"github.com/gocl/gocl/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func Example() {
	main()
	// Output:
	// built a kernel of 1 parameter from:
	// kernel void square(global int *a) { a[get_global_id(0)] *= a[get_global_id(0)]; }
}
