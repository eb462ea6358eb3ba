package cursor

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"

	"github.com/ctxstat/ctxstat/transcript/internal/rolefile"
)

// roleFormat reads role files as Cursor documents them.
func roleFormat() rolefile.Format {
	return rolefile.Format{Folder: ".cursor", Variable: "CURSOR_CONFIG_DIR", Extension: ".md", Parse: parseRole}
}

var (
	roleKeys       = strings.Fields("name description model readonly is_background")
	roleLookalikes = map[string]string{"background": "is_background"}
)

func parseRole(d *rolefile.Definition, text string) {
	h, err := rolefile.ReadHeader(text)
	if err != nil && !errors.Is(err, rolefile.ErrNoHeader) {
		d.Note("header-invalid", "What Cursor makes of this file is not known: %v.", err)
	}
	d.Name = cmp.Or(h.Text("name"), strings.TrimSuffix(filepath.Base(d.File), ".md"))
	d.Model = h.Model()
	switch readonly := h.Text("readonly"); strings.ToLower(readonly) {
	case "true":
		d.Mode = "readonly"
	case "", "false":
	default:
		d.Note("invalid-mode", "readonly: %s may be ignored. Write true or false.", readonly)
	}
	for _, key := range h.Keys {
		if key == "tools" || key == "disallowedTools" || key == "permissionMode" {
			d.Note("misspelt-field", "The field %s is Claude Code's, and limits nothing in Cursor. Use readonly: true.", key)
		} else {
			d.NoteMisspelt(key, roleKeys, roleLookalikes)
		}
	}
}
