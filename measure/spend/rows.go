package spend

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// A Dimension is a way to break spend down.
type Dimension string

// The dimensions.
const (
	ByProject Dimension = "project"
	ByTeam    Dimension = "team"
	ByUser    Dimension = "user"
	ByBranch  Dimension = "branch"
	ByClient  Dimension = "client"
	ByRole    Dimension = "role"
	ByModel   Dimension = "model"
	BySource  Dimension = "source"
	ByDay     Dimension = "day"
	ByMonth   Dimension = "month"
)

// Dimensions returns all the dimensions.
func Dimensions() []Dimension {
	return []Dimension{ByProject, ByTeam, ByUser, ByBranch, ByClient, ByRole, ByModel, BySource, ByDay, ByMonth}
}

// A Row is the spend at one value of each dimension in Options.By.
type Row struct {
	Values  []string
	Slice         // whose usage is not divided by source
	Entered int64 // tokens, if the source is among the dimensions
}

// A place is a value for each dimension.
type place map[Dimension]string

// addRows adds a bucket of the period to the rows that it belongs to.
func (r *Review) addRows(b bucket, at place) {
	rowAt := func(at place) *Row {
		var values []string
		for _, d := range r.By {
			values = append(values, at[d])
		}
		key := strings.Join(values, "\x00")
		r.rows[key] = cmp.Or(r.rows[key], &Row{Values: values})
		return r.rows[key]
	}
	if !slices.Contains(r.By, BySource) {
		rowAt(at).merge(b.spend)
		return
	}
	for _, s := range b.sources {
		at[BySource] = s.Name
		row := rowAt(at)
		row.Entered += s.Tokens
		row.cost.Merge(s.cost)
	}
}

// Rows returns the spend by Options.By, in order of their values. It adds up to Total.
func (r *Review) Rows() (rows []Row) {
	for _, key := range slices.Sorted(maps.Keys(r.rows)) {
		rows = append(rows, *r.rows[key])
	}
	return rows
}
