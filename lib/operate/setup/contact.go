package setup

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"sb/lib/catalog"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
	"sb/lib/policy"
	"sb/lib/store"
)

// The lines of the policy file that record each answer. Having a policy is what keeps the
// question from being asked again.
const (
	contactAllowed = "# Agents may see names and contact details. To stop that, write [] and run sb-store apply.\nallow: [contact]\n"
	contactKept    = "# Agents see no names or contact details. To let them, write [contact] and run sb-store apply.\nallow: []\n"
)

// askAboutContact asks whether agents may see names and contact details, unless the operator has a
// policy or the answer would change nothing.
func (r *run) askAboutContact(ctx context.Context) error {
	if r.terminal == nil || r.Demo || r.view.Definitions.Policy != nil {
		return nil
	}
	folder, _, err := r.compare(ctx)
	if err != nil || folder.Policy != nil {
		return err
	}
	columns := r.contactColumns()
	if columns == nil {
		return nil
	}
	r.say("")
	r.say("These columns hold names or contact details")
	r.row("contact", columns)
	r.say("What an agent sees goes to its model's provider. If it may not see these, it")
	r.say("gives you a link to any answer that has them.")
	allowed, err := r.terminal.confirm(ctx, "May agents see names and contact details?", false)
	r.contactAnswer = contactKept
	if allowed {
		r.contactAnswer = contactAllowed
	}
	return err
}

func (r *run) guardAllowingContact() *policy.Guard {
	return policy.NewGuard(r.view.Catalog, policy.Rules{Block: r.Block, Stored: &semantic.Policy{Allow: semantic.Grant{Categories: catalog.Contact}}})
}

// guardForDrafts counts the answer as applied, or the next run would draft differently.
func (r *run) guardForDrafts() *policy.Guard {
	if r.contactAnswer == contactAllowed {
		return r.guardAllowingContact()
	}
	return r.view.Guard
}

// contactColumns names the columns that allow: [contact] would open.
func (r *run) contactColumns() (names []string) {
	cat := r.view.Catalog
	allowing := r.guardAllowingContact()
	for _, t := range slices.SortedStableFunc(slices.Values(cat.Tables), larger) {
		for _, c := range t.Columns {
			if allowing.Decide(c, policy.Show) != r.view.Guard.Decide(c, policy.Show) {
				names = append(names, t.Name+"."+c.Name)
			}
		}
	}
	return names
}

// writeContactAnswer puts the answer, if there is one, in the policy file. There was none when the
// question was asked, so one that is there now is this run's draft.
func (r *run) writeContactAnswer() error {
	if r.contactAnswer == "" {
		return nil
	}
	err := defs.File{Path: defs.PolicyFile, YAML: "version: 1\nblock: []\n" + r.contactAnswer}.Create(r.dir())
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	draft, err := os.OpenFile(store.PolicyPath(r.StorePath), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = draft.WriteString(r.contactAnswer)
	return errors.Join(err, draft.Close())
}
