package algo

import (
	"fmt"
	"slices"
)

// A fold is an operator, and what it is applied to. See kernels/fold.cl.
type fold struct {
	element     number
	macros      []string
	seed        uint64 // the identity's bits
	accSize     int
	commutative bool
	exact       bool // the order in which values combine cannot change the result
	dot, filter bool
	user        expression
	constants   []Arg
}

func plainFold(n number, lift, combine string) fold {
	return fold{element: n, accSize: n.size, macros: []string{
		"ACC", n.name(), "IDENTITY", n.fromBits("seed"), "LIFT(x, y, i)", lift, "COMBINE(a, b)", combine,
	}}
}

func sumFold(n number, dot bool) fold {
	lift := "(x)"
	if dot {
		lift = "((x) * (y))"
	}
	f := plainFold(n.wrapping(), lift, "((a) + (b))")
	f.commutative, f.exact, f.dot = true, !n.float, dot
	return f
}

func extremeFold(n number, greatest bool) fold {
	macros := append(n.macros(), "EXTREME", fmt.Sprintf("(T)%dul", n.flip(greatest)))
	return fold{element: number{size: n.size}, macros: macros, accSize: 2 * n.size, commutative: true}
}

// An Op is the user's own operator, for reductions and scans. It must be associative, but need not be
// commutative.
type Op[T Number] struct {
	// Expr is an OpenCL C expression in a, the earlier value, and b, the later one: "max(a, b)".
	Expr string
	// Identity is the value that changes no other, on either side.
	Identity T
}

func (op Op[T]) fold(j *job) fold {
	n := numberOf[T]()
	f := plainFold(n, "(x)", "gocl_user(a, b)")
	var err error
	f.user, err = newExpression(op.Expr, n.name(), []Arg{{name: "a", number: n}, {name: "b", number: n}})
	f.seed = bitsOf(op.Identity)
	j.fail(err)
	return f
}

func (f fold) recipe(s shape, scan bool) recipe {
	s.lookBack = s.lookBack && scan && f.exact
	return recipe{file: "fold.cl", shape: s, user: f.user, doubles: f.element.isDouble() || usesDoubles(f.constants), macros: defines(f.macros, []string{
		"T", f.element.name(), "SCAN", flag(scan), "COMMUTATIVE", flag(f.commutative), "DOT", flag(f.dot), "FILTER", flag(f.filter),
		"EACH_CONSTANT(F)", each(f.constants),
	})}
}

// reduce folds x, and y for a dot product, into the first element of out.
func (j *job) reduce(f fold, out, x, y span, wantIndex bool) {
	p := j.program(f.recipe(j.shape(streamTuning, f.element.size), false))
	parts := j.split(p.shape, x.n)
	if x.n <= loneTiles*p.quadTile() {
		parts = split{1, loneTiles * p.quadTile()}
	}
	partials := j.scratch(parts.groups, f.accSize)
	j.launch(p, "totals", parts.groups, x, y, x.n, parts.chunk, f.seed, partials.base, out, digit(wantIndex))
	if parts.groups > 1 {
		j.launch(p, "finish", 1, x, y, parts.groups, 0, f.seed, partials.base, out, digit(wantIndex))
	}
}

// loneTiles is as many as one work-group folds in less time than a second launch takes.
const loneTiles = 4

// A scanner has all that it takes to scan or filter inputs of one length.
type scanner struct {
	fold
	split
	p        *program
	partials span
}

func (j *job) newScanner(f fold, n int) scanner {
	t := twoPassTuning
	if f.filter {
		t = filterTuning
	} else if f.exact {
		t = scanTuning
	}
	s := scanner{fold: f, p: j.program(f.recipe(j.shape(t, f.element.size), true))}
	if s.p.lookBack {
		s.split = tiles(n, s.p.quadTile())
		s.partials = j.scratch(2+s.groups*f.accSize/2, 4)
	} else {
		s.split = j.split(s.p.shape, n)
		s.partials = j.scratch(s.groups, f.accSize)
	}
	return s
}

// scan writes the running values of src to dst. A filter writes its number of elements to count.
func (j *job) scan(s scanner, dst, src span, inclusive bool, count span) {
	args, constants := []any{src, src, src.n, s.chunk, s.seed, s.partials.base}, constantValues(s.constants)
	switch {
	case s.groups == 1:
	case s.p.lookBack:
		j.clear(s.p, s.partials, s.partials.n)
	default: // no one needs the last chunk's total
		j.launch(s.p, "totals", s.groups-1, slices.Concat(args, constants)...)
	}
	j.launch(s.p, "scan", s.groups, slices.Concat(args, []any{dst, digit(inclusive), count.base}, constants)...)
}
