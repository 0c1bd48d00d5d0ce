package bandwidth

import (
	"errors"
	"fmt"
	"io"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// ChartFormats lists the file formats of a chart, by extension.
var ChartFormats = []string{"svg", "png", "pdf", "jpg", "jpeg", "eps", "tif", "tiff"}

// Chart draws the rates over the sizes, or as bars if there is one size.
func Chart(w io.Writer, format, title string, results []Result) error {
	p := plot.New()
	p.Title.Text, p.Title.Padding, p.Y.Label.Text = title, vg.Points(8), "GB/s"
	p.Add(plotter.NewGrid())
	add := addLine
	if len(results) == 1 {
		add = addBar
		p.NominalX(Series[:]...)
	} else {
		p.Legend.Top, p.Legend.Left, p.Legend.Padding = true, true, vg.Points(3)
		first, last := results[0].Bytes, results[len(results)-1].Bytes
		p.X.Tick.Marker = sizeTicks(results)
		if last/first >= 64 { // then a copy within a GPU is far above the rest, too
			p.X.Scale, p.Y.Scale, p.Y.Tick.Marker = plot.LogScale{}, plot.LogScale{}, plot.LogTicks{Prec: -1}
		}
	}
	for i := range Series {
		if err := add(p, i, results); err != nil {
			return err
		}
	}
	if _, isLog := p.Y.Scale.(plot.LogScale); !isLog {
		p.Y.Min, p.Y.Max = 0, p.Y.Max*1.3 // room for the legend
	}
	const width, height, margin = 10 * vg.Inch, 6 * vg.Inch, vg.Inch / 5
	canvas, err := draw.NewFormattedCanvas(width, height, format)
	if err != nil {
		return err
	}
	p.Draw(draw.Crop(draw.New(canvas), margin, -margin, margin, -margin))
	_, err = canvas.WriteTo(w)
	return err
}

// addLine gives both paths of a direction one colour, and dashes the driver's.
func addLine(p *plot.Plot, series int, results []Result) error {
	points := make(plotter.XYs, len(results))
	for i, r := range results {
		points[i] = plotter.XY{X: float64(r.Bytes), Y: r.Rates()[series]}
	}
	line, err := plotter.NewLine(points)
	if err != nil {
		return err
	}
	line.Color, line.Dashes, line.Width = plotutil.DarkColors[series/2], plotutil.Dashes(series%2), vg.Points(1.5)
	p.Add(line)
	p.Legend.Add(Series[series], line)
	return nil
}

func addBar(p *plot.Plot, series int, results []Result) error {
	rate := results[0].Rates()[series]
	bar, barErr := plotter.NewBarChart(plotter.Values{rate}, vg.Inch)
	label, labelErr := plotter.NewLabels(plotter.XYLabels{XYs: plotter.XYs{{X: float64(series), Y: rate}}, Labels: []string{fmt.Sprintf("%.1f", rate)}})
	if err := errors.Join(barErr, labelErr); err != nil {
		return err
	}
	label.TextStyle[0].XAlign, label.Offset.Y = draw.XCenter, vg.Points(4)
	bar.XMin, bar.Color, bar.LineStyle.Width = float64(series), plotutil.DarkColors[series/2], 0
	p.Add(bar, label)
	p.X.Label.Text = results[0].Bytes.String()
	return nil
}

// sizeTicks labels a few of the sizes that were measured.
func sizeTicks(results []Result) (ticks plot.ConstantTicks) {
	first, last := results[0].Bytes, results[len(results)-1].Bytes
	for size := first; last/first >= 64 && size <= last; size *= 4 {
		ticks = append(ticks, plot.Tick{Value: float64(size), Label: size.String()})
	}
	for i := 0; last/first < 64 && i < len(results); i += len(results)/10 + 1 {
		ticks = append(ticks, plot.Tick{Value: float64(results[i].Bytes), Label: results[i].Bytes.String()})
	}
	return ticks
}
