package cli

import (
	"io"
	"time"

	"github.com/schollz/progressbar/v3"
)

// A Progress is a bar that shows only on a terminal, and only once it is set.
type Progress struct {
	w     io.Writer
	label string
	bar   *progressbar.ProgressBar
}

// NewProgress returns a bar for w, which may be nil. The caller closes it.
func NewProgress(w io.Writer, label string) *Progress { return &Progress{w: w, label: label} }

// Set shows how much is done.
func (p *Progress) Set(done, total int) {
	if p.bar == nil {
		if !IsTerminal(p.w) {
			return
		}
		p.bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(p.w), progressbar.OptionSetDescription(p.label),
			progressbar.OptionThrottle(50*time.Millisecond), progressbar.OptionClearOnFinish())
	}
	_ = p.bar.Set(done) // a bar that cannot be drawn is no reason to stop
}

// Close erases the bar.
func (p *Progress) Close() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}
