package policy

import (
	"errors"
	"flag"

	"sb/lib/catalog"
)

// BlockFlag declares --pii-block.
func BlockFlag(fs *flag.FlagSet, block *catalog.Categories) {
	fs.Var(block, "pii-block", "more `categories` to block, joined by commas")
}

// DeclareFlags declares the flags from which the policy in force is made:
// --policy-path, and --pii-block and --min-group-size, which fill in r.
func (r *Rules) DeclareFlags(fs *flag.FlagSet, policyPath *string) {
	fs.StringVar(policyPath, "policy-path", "", "the policy `file` (default schemabrain/pii_policy.yaml beside the store)")
	BlockFlag(fs, &r.Block)
	fs.IntVar(&r.MinGroupSize, "min-group-size", DefaultMinGroupSize, "the fewest `people` in a cell of a confidential column")
}

// CheckFlags refuses what a command line may not ask for.
func (r *Rules) CheckFlags() error {
	if r.MinGroupSize < 1 {
		return errors.New("--min-group-size is 1 or more")
	}
	return nil
}
