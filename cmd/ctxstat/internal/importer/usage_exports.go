package importer

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/transcript/client"
)

// A usageExport is a file of usage exports.
type usageExport struct {
	path   string
	byUser map[string][]*ledger.Ledger
}

// readUsageExport adds a client's export of usage to the job.
func (j *importJob) readUsageExport(text []byte, name string) error {
	user := j.Account()
	if j.labels.User != nil {
		user = cmp.Or(*j.labels.User, user)
	}
	byUser, err := ledger.ReadUsageExport(text, name, user, client.ExportFormats())
	if err != nil {
		return err
	}
	path, err := filepath.Abs(name)
	j.usageExports = append(j.usageExports, usageExport{path: path, byUser: byUser})
	return err
}

// storeUsageExports stores them all in one transaction.
func (j *importJob) storeUsageExports(ctx context.Context) error {
	if j.usageExports == nil {
		return nil
	}
	var imports []store.Import
	var ids []string
	var files []store.File
	for _, export := range j.usageExports {
		files = append(files, store.File{Path: export.path, Head: store.SourceHead})
		for user, months := range export.byUser {
			for _, month := range months {
				record, err := store.Encode(month)
				if err != nil {
					return err
				}
				imports = append(imports, store.Import{Record: record, Asked: true, User: user})
				ids = append(ids, month.ID)
			}
		}
	}
	changes, err := j.DB.Put(ctx, append(imports, store.Import{Files: files}), j.Account())
	if err != nil {
		return err
	}
	for i, id := range ids {
		j.note(id, changes[i])
	}
	j.sentences = append(j.sentences, "In a usage export, each person's month counts as a run. See them with: "+
		j.Suggest("report", "--month", "all", "--by", "user,model,day"))
	return nil
}
