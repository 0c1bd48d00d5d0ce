// Package sample is generated code that the tests compile and run. Its kernels are written in the
// ways that make a generator's life hard.
package sample

//go:generate go run ../.. gen --package sample --output zsample.go -I include -D SLOTS=3 kernels/sample.cl
