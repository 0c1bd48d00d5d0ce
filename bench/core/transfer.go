//go:build linux

package main

import (
	"bytes"
	"fmt"
	"log"
	"time"

	"github.com/gocl/gocl/bench/internal/report"
	"github.com/gocl/gocl/cl"
)

func (b *bench) transfers() {
	report.Table("An ordinary slice, beside the plain driver call; from 256 MiB on a bus, also 80% of pinned memory's rate and 2.5 times the plain call's",
		"Size", "Call", "C", "gocl", "GB/s", "Times C's rate", "Of pinned, %", "Target")
	rounds := report.Rounds
	b.pinned = map[string]time.Duration{}
	defer func() { report.Rounds = rounds }()
	for _, size := range []int{4, 4 << 10, 64 << 10, 256 << 10, 260 << 10, 600_000, 1 << 20, 2_500_000, 4 << 20, 16 << 20, 100_000_000, 256 << 20, 1 << 30, 8 << 30} {
		if size > b.largest {
			break
		}
		if size > 1<<30 {
			report.Rounds = 1
		}
		b.transfer(size)
	}
}

func (b *bench) transfer(size int) {
	host := bytes.Repeat([]byte{1, 2, 3, 4}, size/4)
	buffer := report.Must(cl.NewBuffer[byte](b.c, size))
	defer b.c.FreeScratch()
	defer buffer.Close()
	for _, call := range []struct {
		name, plain, pinned string
		trial               report.Trial
	}{
		{"Write", "write", "pinned-write", report.Timed(func() { report.Check(buffer.Write(b.ctx, b.q, host)) })},
		{"Read", "read", "pinned-read", report.Timed(func() { report.Check(buffer.Read(b.ctx, b.q, host)) })},
		{"BufferOf", "upload", "pinned-write", func(n int) (took time.Duration) {
			for range n {
				start := time.Now()
				fresh := report.Must(cl.BufferOf(b.c, host))
				took += time.Since(start)
				report.Check(fresh.Close())
				b.c.FreeScratch() // so that each is a new allocation, as C's is
			}
			return took
		}},
	} {
		var pinned report.Trial
		switch perGiB := b.pinned[call.pinned]; {
		case b.onBus && size > 1<<30: // pinning that much can take minutes, and the rate is the same
			pinned = func(n int) time.Duration { return perGiB * time.Duration(n*size>>30) }
		case b.onBus && size >= 256<<20:
			pinned = b.peer.Trial(call.pinned, size)
		}
		t := report.Compare(b.peer.Trial(call.plain, size), call.trial, pinned)
		if size == 1<<30 {
			b.pinned[call.pinned] = t[2]
		}
		met, share := t[1] <= t[0]+max(10*time.Microsecond, t[0]/10), any("")
		if pinned != nil {
			met, share = report.Ratio(t[2], t[1]) >= 0.8 && report.Ratio(t[0], t[1]) >= 2.5, 100*report.Ratio(t[2], t[1])
		}
		report.Row(report.Bytes(size), call.name, t[0], t[1], float64(size)/float64(t[1]), report.Ratio(t[0], t[1]), share, report.Verdict(met))
	}
	if bytes.Count(host, []byte{1, 2, 3, 4}) != size/4 {
		log.Fatal("a transfer changed the data")
	}
}

func (b *bench) otherTransfers() {
	const width = 4096
	report.Table("Other transfers, each with its wait", "Call", "C", "gocl", "Ratio", "+10 µs or 10%")
	ctx, q, await := b.ctx, b.q, b.await
	for _, size := range []int{64 << 10, 32 << 20} {
		host := bytes.Repeat([]byte{1}, size)
		one, wide := report.Must(cl.BufferOf(b.c, host)), report.Must(cl.NewBuffer[byte](b.c, 2*size))
		words, half := report.Must(cl.Cast[uint32](one)), report.Must(wide.Slice(0, size))
		rect := cl.Rect(width, size/width)
		image := report.Must(cl.NewImage[byte](b.c, cl.Image2D, cl.Rect(width/4, size/width), cl.ImageFormat{Order: cl.OrderRGBA, Type: cl.ChannelUnorm8}))
		other := report.Must(image.Like())
		for _, call := range []call{
			{"WriteAsync", func() error { return await(one.WriteAsync(q, host)) }},
			{"ReadAsync", func() error { return await(one.ReadAsync(q, host)) }},
			{"Fill", func() error { return await(words.Fill(q, 0x01020304)) }},
			{"CopyFrom", func() error { return await(one.CopyFrom(q, half)) }},
			{"CopyRect", func() error { return await(one.CopyRect(q, wide, rect, rect.Pitch(2*width))) }},
			{"WriteRect", func() error { return wide.WriteRect(ctx, q, host, rect.Pitch(2*width), rect) }},
			{"ReadRect", func() error { return wide.ReadRect(ctx, q, host, rect, rect.Pitch(2*width)) }},
			{"Map", func() error { return one.Map(ctx, q, cl.MapReadWrite, func([]byte) error { return nil }) }},
			{"Image.Write", func() error { return image.Write(ctx, q, host) }},
			{"Image.Read", func() error { return image.Read(ctx, q, host) }},
			{"Image.Fill", func() error { return await(image.Fill(q, [4]float64{1, 0, 0, 1})) }},
			{"Image.CopyFrom", func() error { return await(image.CopyFrom(q, other)) }},
			{"Image.CopyToBuffer", func() error { return await(image.CopyToBuffer(q, one)) }},
			{"Image.CopyFromBuffer", func() error { return await(image.CopyFromBuffer(q, one)) }},
			{"Image.Map", func() error { return image.Map(ctx, q, cl.MapReadWrite, func([]byte, int, int) error { return nil }) }},
		} {
			t := report.Compare(b.peer.Trial(call.name, size), report.Timed(func() { report.Check(call.run()) }))
			compared(fmt.Sprint(call.name, ", ", report.Bytes(size)), t[0], t[1])
		}
	}
}
