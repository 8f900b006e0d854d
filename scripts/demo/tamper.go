package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"sb/lib/store/sqlite"
)

func (t *tour) verifyLog() error {
	t.say("$ sb-audit verify")
	if _, code := t.verify(t.store); code != 0 {
		return fmt.Errorf("sb-audit verify exits %d", code)
	}
	t.say("✓ exit status 0")

	dir, err := os.MkdirTemp("", "sb-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	forged := filepath.Join(dir, "tampered.db")
	row, err := t.forge(forged)
	if err != nil {
		return fmt.Errorf("tamper with a copy: %w", err)
	}
	t.say("\nIn a copy, someone lifts the guard, turns the refusal in row %d into a success, and puts\nthe guard back.\n", row)
	t.say("$ sb-audit verify --store-path tampered.db")
	out, code := t.verify(forged)
	return t.check(code == 1 && strings.Contains(out, fmt.Sprintf("row %d:", row)), "exit status 1, and it names row %d", row)
}

func (t *tour) verify(store string) (out string, code int) {
	cmd := t.command("sb-audit", "verify", "--store-path", store)
	cmd.Stderr = nil
	printed, _ := cmd.CombinedOutput() // the exit status tells
	t.say("\n  %s", strings.ReplaceAll(string(printed), "\n", "\n  "))
	return string(printed), cmd.ProcessState.ExitCode()
}

// forge copies the store, and rewrites the last refusal in the copy's log.
func (t *tour) forge(path string) (row int, err error) {
	original, err := sqlite.Open(t.store)
	if err != nil {
		return 0, err
	}
	_, err = original.ExecContext(t.ctx, "VACUUM INTO ?", path)
	if err := errors.Join(err, original.Close()); err != nil {
		return 0, err
	}
	db, err := sqlite.Open(path)
	if err != nil {
		return 0, err
	}
	defer db.Close()
	var trigger string
	err = db.QueryRowContext(t.ctx, `SELECT sql, (SELECT max(id) FROM mcp_audit WHERE status = 'refused')
		FROM sqlite_schema WHERE name = 'mcp_audit_no_update'`).Scan(&trigger, &row)
	if err != nil {
		return 0, err
	}
	_, err = db.ExecContext(t.ctx, fmt.Sprintf("DROP TRIGGER mcp_audit_no_update; UPDATE mcp_audit SET status = 'success' WHERE id = %d; %s", row, trigger))
	return row, err
}
