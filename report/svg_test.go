package report

import (
	"encoding/xml"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/ctxstat/ctxstat/report/doc"
)

// The tests of charts read them as a person would: they take the scale from the
// labels on an axis, and hold each line, bar and mark against it.

// An svgElement is a line, text, rect or path.
type svgElement struct {
	XMLName xml.Name
	Class   string  `xml:"class,attr"`
	Fill    string  `xml:"fill,attr"`
	Path    string  `xml:"d,attr"`
	X       float64 `xml:"x,attr"`
	Y       float64 `xml:"y,attr"`
	X1      float64 `xml:"x1,attr"`
	Y1      float64 `xml:"y1,attr"`
	X2      float64 `xml:"x2,attr"`
	Y2      float64 `xml:"y2,attr"`
	Width   float64 `xml:"width,attr"`
	Height  float64 `xml:"height,attr"`
	Text    string  `xml:",chardata"`
	Tip     string  `xml:"title"`
}

// An svgImage is one chart at one width.
type svgImage struct {
	ViewBox  string       `xml:"viewBox,attr"`
	Elements []svgElement `xml:",any"`
}

// atBothWidths checks a document's charts on a wide page and on a phone.
func atBothWidths(t *testing.T, d *Page, want int, check func(t *testing.T, charts []svgImage)) {
	t.Helper()
	page := written(t, d, doc.HTML)
	for _, class := range []string{"wide", "narrow"} {
		t.Run(class, func(t *testing.T) {
			sources := regexp.MustCompile(`<svg class="`+class+`".*?</svg>`).FindAllString(page, -1)
			if len(sources) != want {
				t.Fatalf("there are %d charts, want %d", len(sources), want)
			}
			charts := make([]svgImage, want)
			for i, source := range sources {
				if err := xml.Unmarshal([]byte(source), &charts[i]); err != nil {
					t.Fatal(err)
				}
				charts[i].checkInView(t)
			}
			check(t, charts)
		})
	}
}

func (m svgImage) checkInView(t *testing.T) {
	t.Helper()
	var width, height float64
	if _, err := fmt.Sscanf(m.ViewBox, "0 0 %g %g", &width, &height); err != nil {
		t.Fatal(err)
	}
	for _, e := range m.Elements {
		points := []svgPoint{{e.X, e.Y}, {e.X + e.Width, e.Y + e.Height}, {e.X1, e.Y1}, {e.X2, e.Y2}}
		if e.Path != "" {
			points = append(e.corners(t), e.centre(t))
		}
		for _, p := range points {
			if p.x < 0 || p.x > width || p.y < 0 || p.y > height {
				t.Errorf("%+v is outside the view %s", e, m.ViewBox)
			}
		}
	}
}

// all returns the elements of a class, of which there must be want.
func (m svgImage) all(t *testing.T, class string, want int) []svgElement {
	t.Helper()
	found := m.withClass(class)
	if len(found) != want {
		t.Fatalf("there are %d of class %q, want %d", len(found), class, want)
	}
	return found
}

func (m svgImage) withClass(class string) []svgElement {
	var found []svgElement
	for _, e := range m.Elements {
		if e.Class == class {
			found = append(found, e)
		}
	}
	return found
}

type svgPoint struct{ x, y float64 }

// centre returns the point that a mark is drawn around.
func (e svgElement) centre(t *testing.T) svgPoint {
	t.Helper()
	var p svgPoint
	if _, err := fmt.Sscanf(e.Path, "M%g %g", &p.x, &p.y); err != nil {
		t.Fatalf("%q: %v", e.Path, err)
	}
	return p
}

// corners returns the point at which each step of a stepped line ends.
func (e svgElement) corners(t *testing.T) []svgPoint {
	t.Helper()
	var points []svgPoint
	for _, step := range regexp.MustCompile(`H([^V]+)V([^H]+)`).FindAllStringSubmatch(e.Path, -1) {
		points = append(points, svgPoint{labelValue(t, step[1]), labelValue(t, step[2])})
	}
	return points
}

// labelValue reads a number such as "$0.25", "50k" or "2 min". Time is in seconds.
func labelValue(t *testing.T, label string) float64 {
	t.Helper()
	digits := strings.TrimRight(label, " kMsminh")
	unit, ok := map[string]float64{"": 1, "k": 1e3, "M": 1e6, " s": 1, " min": 60, " h": 3600}[label[len(digits):]]
	value, err := strconv.ParseFloat(strings.TrimPrefix(digits, "$"), 64)
	if err != nil || !ok {
		t.Fatalf("%q is not a number", label)
	}
	return value * unit
}

// An svgAxis is the scale that an axis's labels state.
type svgAxis struct{ origin, pixelsPerUnit float64 }

// readAxis returns the scale of labels at some positions. They must start at zero and lie on one scale.
func readAxis(t *testing.T, labels []svgElement, positions []float64) svgAxis {
	t.Helper()
	last := len(labels) - 1
	if last < 1 {
		t.Fatalf("an axis has %d labels", len(labels))
	}
	a := svgAxis{positions[0], (positions[last] - positions[0]) / labelValue(t, labels[last].Text)}
	if math.Abs(positions[last]-positions[0]) < 50 {
		t.Fatalf("an axis runs only from %.1f to %.1f", positions[0], positions[last])
	}
	for i, label := range labels {
		a.check(t, "the label "+label.Text, positions[i], labelValue(t, label.Text))
	}
	return a
}

func (m svgImage) verticalAxis(t *testing.T) svgAxis {
	t.Helper()
	labels := m.withClass("tick end")
	var positions []float64
	for i, line := range m.all(t, "grid", len(labels)) {
		checkBeside(t, "the label "+labels[i].Text, labels[i].Y, line.Y1)
		positions = append(positions, line.Y1)
	}
	a := readAxis(t, labels, positions)
	if a.pixelsPerUnit >= 0 {
		t.Error("the vertical axis runs downwards")
	}
	return a
}

// check holds a position against a value. Coordinates are rounded to a tenth of a pixel.
func (a svgAxis) check(t *testing.T, what string, position, want float64) {
	t.Helper()
	if !(math.Abs(a.origin+a.pixelsPerUnit*want-position) <= 0.3) {
		t.Errorf("%s reads as %.4g on its axis, want %.4g", what, (position-a.origin)/a.pixelsPerUnit, want)
	}
}

// checkBeside checks that a line of text, whose y is its foot, is level with something.
func checkBeside(t *testing.T, what string, textY, y float64) {
	t.Helper()
	if textY < y || textY > y+6 {
		t.Errorf("%s is at y=%.1f, and what it names at %.1f", what, textY, y)
	}
}
