//go:build unix

package release

import (
	"os/exec"
	"syscall"
	"testing"
)

func TestExampleMakefile(t *testing.T) {
	p, db := demoProject(t, Bin(t))
	play(p, []step{
		{`cp "$CHECKOUT/docs/pipeline.mk" Makefile; DATABASE_URL= make`, 2, "DATABASE_URL is not set"},
		{"make", 0, "added metric user_count"},
		{"rm schemabrain/metrics/user_count.yaml; DATABASE_URL= make", 0, "removed metric user_count"},
		{"make check; test -s audit.checkpoint", 0, "intact"},
		// This recipe stalls once the store is written, which is when make would delete it.
		{`mkdir slow; printf '#!/bin/sh\n"%s" && echo stored && exec sleep 60\n' "$(command -v sb-store)" > slow/sb-store; chmod +x slow/sb-store`, 0, ""},
	})

	cmd := exec.CommandContext(t.Context(), "bash", "-c", "PATH=$PWD/slow:$PATH exec make -s index")
	cmd.Dir, cmd.Env, cmd.SysProcAttr = p.Dir, p.Env, &syscall.SysProcAttr{Setpgid: true}
	if line := startAndReadLine(t, cmd); line != "stored" {
		t.Errorf("make printed %q", line)
	}
	if err := syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if cmd.Wait() == nil {
		t.Error("make was not interrupted")
	}
	p.Run("make check", 0, "intact")
	p.Run("make", 0, "loaded 12 tables")

	db.Exec(t, "ALTER TABLE invoices DROP invoice_total_cents CASCADE")
	p.Run("make check", 2, "measure_column_missing")
}
