//go:build linux

package main

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/gocl/gocl/bench/internal/report"
	"github.com/gocl/gocl/cl"
)

// A call's name starts with that of its trial in peer/calls.h.
type call struct {
	name string
	run  func() error
}

// callBytes is the size of the memory that the calls work on, here and in C.
const callBytes = 12 << 18

// calls times what the other parts leave out. It passes over the features that the device lacks.
func (b *bench) calls() {
	for _, group := range []struct {
		title string
		calls func() []call
	}{{"Commands and events, each with its wait", b.commands}, {"Objects, each with its Close", b.objects}, {"Programs", b.programs}} {
		report.Table(group.title, "Call", "C", "gocl", "Ratio", "+10 µs or 10%")
		for _, call := range group.calls() {
			if errors.Is(call.run(), cl.ErrUnsupported) {
				continue
			}
			trial, _, _ := strings.Cut(call.name, ",")
			t := report.Compare(b.peer.Trial(":"+trial, 0), report.Timed(func() { report.Check(call.run()) }))
			compared(call.name, t[0], t[1])
		}
	}
}

func (b *bench) await(e *cl.Event, err error) error {
	if err != nil {
		return err
	}
	return e.Wait(b.ctx)
}

func closed[T io.Closer](v T, err error) error {
	if err != nil {
		return err
	}
	return v.Close()
}

func (b *bench) commands() []call {
	ctx, q, k := b.ctx, b.q, b.kernel("number")
	words, word := report.Must(cl.NewBuffer[uint32](b.c, callBytes/4)), report.Must(cl.NewBuffer[uint32](b.c, 1))
	other, triples := report.Must(cl.NewBuffer[uint32](b.c, 1)), report.Must(cl.Cast[[3]uint32](words))
	head, tail := report.Must(words.Slice(0, words.Len()-1)), report.Must(words.Slice(1, words.Len()))
	profiled, done := report.Must(b.c.NewQueue(q.Device(), cl.Profiling)), make(chan error, 1)
	start := func(after ...*cl.Event) *cl.Event { return report.Must(q.Start(k, cl.Range(1).After(after...), word)) }
	return []call{
		{"Start", func() error { return start().Wait(ctx) }},
		{"Marker", func() error { return b.await(q.Marker()) }},
		{"Barrier", func() error { return b.await(q.Barrier()) }},
		{"Finish, of an idle queue", func() error { return q.Finish(ctx) }},
		{"Get", func() error { return report.Err(words.Get(ctx, q, 1)) }},
		{"Migrate", func() error { return b.await(words.Migrate(q, cl.ToDevice)) }},
		{"WaitAll, for 256 launches", func() error {
			var events [batch]*cl.Event
			for i := range events {
				events[i] = start()
			}
			return cl.WaitAll(ctx, events[:]...)
		}},
		{"Done, beside a callback", func() error { <-start().Done(); return nil }},
		{"OnComplete", func() error { start().OnComplete(func(err error) { done <- err }); return <-done }},
		{"NewUserEvent, that gates a launch", func() error {
			gate := report.Must(b.c.NewUserEvent())
			e := start(gate.Event)
			return b.await(e, gate.Complete())
		}},
		{"Profile, of a copy", func() error {
			e := report.Must(other.CopyFrom(profiled, word))
			return errors.Join(e.Wait(ctx), report.Err(e.Profile()))
		}},
		{"Slice, and a launch on the view", func() error {
			view := report.Must(words.Slice(1024, 1025))
			defer view.Close()
			return b.await(q.Start(k, cl.Range(1), view))
		}},
		{"overlap, in a copy of 3 MiB", func() error { return b.await(tail.CopyFrom(q, head)) }},
		{"pattern, of 12 bytes in a fill of 3 MiB", func() error { return b.await(triples.Fill(q, [3]uint32{1, 2, 3})) }},
	}
}

func (b *bench) objects() []call {
	c, d, format := b.c, b.q.Device(), cl.ImageFormat{Order: cl.OrderRGBA, Type: cl.ChannelUnorm8}
	host, pixels := make([]byte, callBytes), report.Must(cl.NewBuffer[byte](c, 4096))
	return []call{
		{"NewContext", func() error { return closed(cl.NewContext([]*cl.Device{d})) }},
		{"NewQueue", func() error { return closed(c.NewQueue(d)) }},
		{"NewBuffer", func() error { return closed(cl.NewBuffer[byte](c, 4)) }},
		{"BufferOver, 3 MiB", func() error { return closed(cl.BufferOver(c, host)) }},
		{"SharedVirtual, 4 KiB", func() error { return closed(cl.NewBuffer[byte](c, 4096, cl.SharedVirtual, cl.Uninitialized)) }},
		{"NewPipe", func() error { return closed(cl.NewPipe[int32](c, 1024)) }},
		{"NewSampler", func() error { return closed(c.NewSampler(cl.SamplerConfig{})) }},
		{"NewImage, 33×31", func() error { return closed(cl.NewImage[byte](c, cl.Image2D, cl.Rect(33, 31), format)) }},
		{"ImageOver", func() error { return closed(cl.ImageOver(pixels, format)) }},
		{"ImageFormats", func() error { return report.Err(c.ImageFormats(cl.Image2D)) }},
		{"Devices", func() error { return report.Err(cl.Devices()) }},
		{"Info", func() error { d.Info(); return nil }},
		{"Properties", func() error { d.Properties(); return nil }},
		{"SplitEqually", func() error { return report.Err(d.SplitEqually(1)) }},
	}
}

func (b *bench) programs() []call {
	ctx, c, d, p := b.ctx, b.c, b.q.Device(), b.program
	var saved bytes.Buffer
	report.Check(p.Save(&saved))
	binaries, compiled := map[*cl.Device][]byte{d: report.Must(p.Binary(d))}, report.Must(c.Compile(ctx, source))
	return []call{
		{"Kernel", func() error { return closed(p.Kernel("tiny")) }},
		{"Binary", func() error { return report.Err(p.Binary(d)) }},
		{"Save", func() error { return p.Save(io.Discard) }},
		{"Load", func() error { return closed(c.Load(ctx, bytes.NewReader(saved.Bytes()))) }},
		{"BuildBinaries", func() error { return closed(c.BuildBinaries(ctx, binaries)) }},
		{"Compile", func() error { return closed(c.Compile(ctx, source)) }},
		{"Link", func() error { return closed(c.Link(ctx, []*cl.Compiled{compiled})) }},
	}
}
