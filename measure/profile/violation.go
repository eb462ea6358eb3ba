package profile

import (
	"slices"

	"github.com/ctxstat/ctxstat/measure/defect"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Violation is a write by a role that was given no editing tool.
type Violation struct {
	Role  string   `doc:"role"`
	Tool  string   `doc:"tool"`
	Paths []string `doc:"paths"`
}

func (p *Profile) findViolations() {
	for _, w := range p.Windows {
		for _, write := range w.Writes {
			switch {
			case write.Unseen:
				p.UnseenCommands += write.Count
			case !w.ReadOnly:
			case write.Outcome == transcript.Done:
				p.Violations = addViolation(p.Violations, w.Role, write)
			case write.Outcome == transcript.Denied:
				p.Denied = addViolation(p.Denied, w.Role, write)
			}
		}
	}
}

func addViolation(list []Violation, role string, write defect.Write) []Violation {
	i := slices.IndexFunc(list, func(v Violation) bool { return v.Role == role && v.Tool == write.Tool })
	if i < 0 {
		i = len(list)
		list = append(list, Violation{Role: role, Tool: write.Tool})
	}
	if !slices.Contains(list[i].Paths, write.Path) {
		list[i].Paths = append(list[i].Paths, write.Path)
	}
	return list
}
