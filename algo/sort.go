package algo

import (
	"context"
	"fmt"
	"slices"

	"github.com/gocl/gocl/cl"
)

// A SortOption configures a sort. Of several orders, the last counts.
type SortOption int

// The orders. Either way, equal keys keep theirs.
const (
	Ascending SortOption = iota
	Descending
)

// Sort sorts keys in the order of [cmp.Compare]: NaNs come first, and -0 equals +0. It is stable, and
// keeps every key's bits. It needs scratch memory of the keys' size, and a little more.
func Sort[K Number](ctx context.Context, q *cl.Queue, keys *cl.Buffer[K], opts ...SortOption) error {
	k := spanOf("keys", keys)
	return run(ctx, q, "sort", []span{k}, func(j *job) {
		if flip := j.sortFlip(numberOf[K](), opts); k.n > 1 {
			j.sort(j.newSorter(numberOf[K](), k.n, 0), flip, k, k)
		}
	})
}

// SortPairs is like Sort, and moves each value with its key. The values are as many as the keys, and
// of any element type.
func SortPairs[K Number, V any](ctx context.Context, q *cl.Queue, keys *cl.Buffer[K], values *cl.Buffer[V], opts ...SortOption) error {
	k, v, key := spanOf("keys", keys), spanOf("values", values), numberOf[K]()
	return run(ctx, q, "sort pairs", []span{k, v}, func(j *job) {
		j.sameLength(k, v)
		j.apart(k, v)
		switch flip := j.sortFlip(key, opts); {
		case k.n < 2:
		case slices.Contains([]int{1, 2, 4, 8}, v.size):
			j.sort(j.newSorter(key, k.n, v.size), flip, k, v)
		default:
			j.sortByIndex(key, flip, k, v)
		}
	})
}

func (j *job) sortFlip(key number, opts []SortOption) uint64 {
	if i := slices.IndexFunc(opts, func(o SortOption) bool { return o != Ascending && o != Descending }); i >= 0 {
		j.fail(fmt.Errorf("unknown option %d", opts[i]))
	}
	return key.flip(len(opts) > 0 && opts[len(opts)-1] == Descending)
}

// These must agree with kernels/sort_tiles.cl.
const (
	digits    = 256
	passWords = digits + 32
)

// A sorter has all that it takes to sort inputs of one length.
type sorter struct {
	split
	p                    *program
	keys, values, counts span
	scanner              scanner
}

// newSorter prepares for values of a size, or for none if that is 0.
func (j *job) newSorter(key number, n, valueSize int) sorter {
	t := sortTuning
	if valueSize > 0 {
		t = pairsTuning
	}
	form := j.shape(t, max(key.size, valueSize))
	s := sorter{split: tiles(n, form.threads*form.rows)}
	if j.chunks {
		s.split = j.split(form, n)
	}
	form.lookBack = form.lookBack && s.groups > 1
	s.p = j.program(recipe{file: "sort.cl", shape: form, macros: defines(key.macros(), []string{
		"T", key.bits(), "V", unsignedNames[max(valueSize, 1)], "PAIRS", flag(valueSize > 0), "ALONE", flag(s.groups == 1),
	})})
	s.keys = j.scratch(n, key.size)
	if s.values = s.keys; valueSize > 0 {
		s.values = j.scratch(n, valueSize)
	}
	switch {
	case s.groups == 1:
		s.counts = s.keys // which needs none
	case j.lookBack:
		s.counts = j.scratch(key.size*passWords+2*s.groups*digits, 4)
	default:
		s.counts = j.scratch(s.groups*digits, 4)
		s.scanner = j.newScanner(sumFold(number{size: 4}, false), s.counts.n)
	}
	return s
}

// sort makes an even number of passes, so the keys end where they began.
func (j *job) sort(s sorter, flip uint64, keys, values span) {
	otherKeys, otherValues := s.keys, s.values
	for pass := range keys.size {
		args := []any{keys, keys.n, s.chunk, 8 * pass, flip, s.counts.base}
		switch {
		case s.groups == 1 && pass > 0:
			return
		case s.groups == 1:
		case !j.lookBack:
			j.launch(s.p, "count", s.groups, args...)
			j.scan(s.scanner, s.counts, s.counts, false, s.counts)
		case pass == 0:
			j.clear(s.p, s.counts, keys.size*passWords)
			j.launch(s.p, "count", min(ceilDiv(keys.n, 8*s.p.threads), countGroupsPerUnit*j.units), args...)
		}
		j.launch(s.p, "scatter", s.groups, append(args, otherKeys, values, otherValues)...)
		keys, otherKeys, values, otherValues = otherKeys, keys, otherValues, values
	}
}

const countGroupsPerUnit = 10

// sortByIndex sorts the values' indices with the keys, and then moves each value once.
func (j *job) sortByIndex(key number, flip uint64, keys, values span) {
	unit := min(values.size&-values.size, 8)
	parts := values.size / unit
	values.offset *= parts
	p := j.program(recipe{file: "gather.cl", shape: j.shape(streamTuning, 4), macros: defines([]string{"T", unsignedNames[unit]})})
	s, indices, old := j.newSorter(key, keys.n, 4), j.scratch(keys.n, 4), j.scratch(keys.n, values.size)
	groups, args := j.split(p.shape, min(keys.n*parts, MaxLen)).groups, []any{indices.base, old.base, values, keys.n, parts}
	j.launch(p, "number", groups, args...)
	j.sort(s, flip, keys, indices)
	j.launch(p, "gather", groups, args...)
}
