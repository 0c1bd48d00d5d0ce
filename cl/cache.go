package cl

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gocl/gocl/internal/cache"
	"github.com/gocl/gocl/internal/progfile"
	"github.com/gocl/gocl/internal/quirks"
	"github.com/gocl/gocl/internal/source"
)

// cached returns the program from the cache, or else builds it and stores it there.
func (j *job) cached() (*program, error) {
	store := cache.Default()
	if store == nil || !j.isCacheable() {
		return j.fromRecipe()
	}
	key := j.cacheKey()
	if saved, err := progfile.Read(bytes.NewReader(store.Get(key))); err == nil {
		if rec, err := j.fromSaved(saved); err == nil {
			return rec, nil
		}
	}
	rec, err := j.fromRecipe()
	if err == nil {
		store.Put(key, rec.encode)
	}
	return rec, err
}

// closedFlag matches the flags whose effect is known to depend on nothing but their own text.
var closedFlag = regexp.MustCompile(`^(-cl-[\w=.-]+|-w|-Werror|-g|-D\w+(=\S*)?)$`)

func (j *job) isCacheable() bool {
	flags := j.recipe.Flags
	for i, s := range j.recipe.Sources {
		if j.units[i].Open {
			return false
		}
		flags += " " + s.Flags
	}
	return !source.IsVolatile(flags) && !slices.ContainsFunc(strings.Fields(flags), func(f string) bool { return !closedFlag.MatchString(f) })
}

// cacheEpoch changes whenever the same recipe would get other signatures.
const cacheEpoch = "1"

func (j *job) cacheKey() string {
	r := &j.recipe
	parts := []string{cacheEpoch, fmt.Sprint(len(r.Sources), len(j.devices), r.Linked, r.Constants), r.Flags, string(r.SPIRV)}
	for _, s := range r.Sources {
		parts = append(parts, s.Name, s.Flags, s.Text)
	}
	for _, d := range j.devices {
		parts = append(parts, d.target())
	}
	return cache.Key(append(parts, quirks.CompilerEnvironment()...)...)
}
