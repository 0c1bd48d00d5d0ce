package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gocl/gocl/bench/internal/report"
)

// panel draws the rates of one operation on n keys. times has an element for each contender, 0 if it did not run.
func panel(title string, n int, times []time.Duration) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.Title.Padding = title, vg.Points(6)
	var names []string
	for i, t := range times {
		if t == 0 {
			continue
		}
		x, rate := float64(len(names)), float64(n)/float64(t)
		bar := report.Must(plotter.NewBarChart(plotter.Values{rate}, vg.Inch/2))
		bar.XMin, bar.Color, bar.LineStyle.Width = x, plotutil.DarkColors[i], 0
		label := report.Must(plotter.NewLabels(plotter.XYLabels{XYs: plotter.XYs{{X: x, Y: rate}}, Labels: []string{fmt.Sprintf("%.*f", max(0, 2-int(math.Floor(math.Log10(rate)))), rate)}}))
		label.TextStyle[0].XAlign, label.Offset.Y = draw.XCenter, vg.Points(3)
		p.Add(bar, label)
		names = append(names, contenders[i])
	}
	p.NominalX(names...)
	p.HideY()
	p.Y.Max *= 1.1
	return p
}

// saveChart writes rows of panels to a file, in the format of its extension.
func saveChart(path string, panels [][]*plot.Plot) {
	rows, columns := len(panels), len(panels[0])
	canvas := report.Must(draw.NewFormattedCanvas(vg.Length(columns)*3*vg.Inch, vg.Length(rows)*2*vg.Inch, strings.TrimPrefix(filepath.Ext(path), ".")))
	const gap = vg.Inch / 5
	tiles := draw.Tiles{Rows: rows, Cols: columns, PadX: 2 * gap, PadY: gap, PadTop: gap, PadBottom: gap, PadLeft: gap, PadRight: gap}
	for i, row := range panels {
		for j, p := range row {
			p.Draw(tiles.At(draw.New(canvas), j, i))
		}
	}
	file := report.Must(os.Create(path))
	report.Must(canvas.WriteTo(file))
	report.Check(file.Close())
}
