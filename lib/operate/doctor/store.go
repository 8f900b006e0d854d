package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"time"

	"sb/lib/audit"
	"sb/lib/cli/text"
	"sb/lib/search/embed"
	"sb/lib/store"
	"sb/lib/store/sqlite"
)

// staleDays is the age at which a catalog is worth a warning.
const staleDays = 30

func (e *checkup) checkStore(ctx context.Context) {
	view, err := store.ReadView(ctx, e.StorePath, store.PolicyOptions{})
	policyErr, badPolicy := errors.AsType[*store.PolicyError](err)
	if err != nil && !badPolicy {
		e.fault("store_schema_version", Fail, err, "")
		return
	}
	e.view = view
	e.pass("store_schema_version", "%s has format %d or an earlier one", e.StorePath, sqlite.Version)
	e.checkPages(ctx)
	checkPrivate(&e.Report, "store_mode", e.StorePath, "which holds the audit log")
	e.checkLog(ctx)

	d := e.view.Definitions
	counts := fmt.Sprintf("tables %d, entities %d, joins %d, metrics %d", len(e.view.Catalog.Tables), len(d.Entities), len(d.Joins), len(d.Metrics))
	if len(d.Entities) == 0 || len(d.Metrics) == 0 && d.Policy != nil && d.Policy.DeclaredOnly {
		e.add("store_entity_count", Warn, counts+"; agents get no numbers", "run sb-init to draft some, or sb-store apply to load your own")
	} else {
		e.pass("store_entity_count", "%s", counts)
	}
	if days := int(time.Since(e.view.LoadedAt).Hours() / 24); days >= staleDays {
		e.add("store_freshness", Warn, "indexed "+text.Count(days, "day")+" ago", reindexFix)
	} else {
		e.pass("store_freshness", "indexed at %s", e.view.LoadedAt.Format(time.RFC3339))
	}
	e.checkLayouts()
	if badPolicy {
		e.fault("store_policy", Fail, policyErr, "fix the policy file: until then nothing is served")
	} else {
		e.pass("store_policy", "blocks %s", text.Few(e.view.Guard.Block.Names(), 12))
		e.checkMasked(ctx)
		e.checkRefused()
	}
	e.checkDriftErrors(ctx)
}

// pagesTime bounds the check of a store's pages, whose log may run to gigabytes.
const pagesTime = 5 * time.Second

func (e *checkup) checkPages(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, pagesTime)
	defer cancel()
	switch err := store.CheckPages(ctx, e.StorePath); {
	case err == nil:
		e.pass("store_pages", "no page of the file is damaged")
	case ctx.Err() != nil:
		e.add("store_pages", Warn, fmt.Sprintf("the file is too large to check in %v", pagesTime), "sb-audit verify reads all of the log, and sb-audit archive moves its old rows out")
	default:
		e.fault("store_pages", Fail, err, "")
	}
}

// commandFlags returns those by which a command in a fix finds the store.
func (e *checkup) commandFlags() []string { return new(store.PolicyOptions).Flags(e.StorePath) }

// checkLog asks what a server asks as it starts, which takes the write lock and
// writes nothing.
func (e *checkup) checkLog(ctx context.Context) {
	var risks []error
	log, err := e.Audit.Open(ctx, e.StorePath)
	if err == nil {
		risks, err = log.Risks(ctx)
		err = errors.Join(cmp.Or(err, log.Check(ctx)), log.Close())
	}
	for _, risk := range risks {
		e.fault("store_audit_log", Warn, risk, "")
	}
	switch {
	case errors.Is(err, audit.ErrTampered) && !e.Audit.InPostgres():
		e.fault("store_audit_log", Fail, err, "keep this file as evidence, and see sb-audit verify --full; to serve again, index into a new --store-path")
	case err != nil:
		e.fault("store_audit_log", Fail, err, "")
	case risks == nil:
		e.pass("store_audit_log", "the log takes rows")
	}
}

func (e *checkup) listLog(ctx context.Context, f audit.Filter) ([]audit.Row, error) {
	log, err := e.Audit.OpenReadOnly(ctx, e.StorePath)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	return log.List(ctx, f)
}

func checkPrivate(r *Report, name, path, holds string) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		r.fault(name, Warn, err, "")
	case runtime.GOOS == "windows": // it has access lists, and no modes
	case info.Mode().Perm()&0o077 != 0:
		r.add(name, Warn, fmt.Sprintf("other users can open %s, %s (mode %04o)", path, holds, info.Mode().Perm()), "set its mode with chmod 600")
	default:
		r.pass(name, "only its owner can open %s", path)
	}
}

func (e *checkup) checkModel() {
	const name, keywords = "search_model", ", so search goes by keywords alone"
	const fetch = "run sb-init where huggingface.co can be reached, or give it --model-dir"
	loader := embed.Loader{Dir: e.ModelDir}
	switch encoder, err := loader.Local(); {
	case err != nil:
		e.add(name, Warn, firstLine(err)+keywords, fetch)
	case encoder == nil:
		e.add(name, Warn, "the model has not been downloaded"+keywords, fetch)
	case e.view != nil && e.view.Catalog.Source.Model != embed.Model:
		e.add(name, Warn, "the store has no vectors from this model"+keywords, reindexFix)
	default:
		e.pass(name, "%s loads", embed.Model)
	}
}
