package dashboard

import (
	"path/filepath"
	"time"

	"sb/lib/cli/text"
	"sb/lib/operate/usage"
	"sb/lib/store"
)

// suggestions are what one reading of the log found, for one view of the store.
type suggestions struct {
	*usage.Report
	Err error
	pass
	view      *view
	storePath string
}

// ApplyCommand returns the command that applies a file to the store.
func (s suggestions) ApplyCommand(path string) string {
	return "sb-store apply " + text.ShellWords(path, "--store-path", s.storePath)
}

// suggestionsPage reads the log again in the background, if that is due or the store
// has changed. Its data is nil until there is a result for the store as it is.
func (d *Dashboard) suggestionsPage(r *request) (any, error) {
	v := r.view
	d.suggestions.start(func(last suggestions) suggestions {
		if last.view == v && !last.due() {
			return last
		}
		s := suggestions{view: v, pass: pass{Began: time.Now()}}
		s.storePath, _ = filepath.Abs(d.opts.StorePath) // it has been opened, so there is a working folder
		s.Report, s.Err = d.suggest(v, store.DefinitionsDir(s.storePath))
		s.Ended = time.Now()
		return s
	})
	if last, _ := d.suggestions.result(); last.view == v {
		return &last, nil
	}
	return nil, nil
}

func (d *Dashboard) suggest(v *view, dir string) (*usage.Report, error) {
	r, release, err := d.files.open(d.ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	report, err := usage.Suggest(d.ctx, r.log, v.View, usage.Options{Dir: dir})
	return report, r.opened.Explain(err)
}
