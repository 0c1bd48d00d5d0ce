//go:build linux

package main

// This test runs without the test driver, which would not see CLBlast's own calls.
func Example() {
	main()
	// Output: the product of 40×32 and 32×24 is right
}
