package defs

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/model/semantic"
)

const rolePrefix = "roles."

// RoleID names a role, for [Set.Locate].
func RoleID(name string) ID { return ID{Policy, rolePrefix + name} }

// readRoles keeps their order, and records the place of each.
func readRoles(all value, places map[ID]place) (roles []*semantic.Role) {
	pairs, _ := all.pairs("support: {members: [group:support]}")
	lines := map[string]int{}
	for _, p := range pairs {
		name := readName(value{all.doc, all.path, p.key.Line, p.key})
		v := all.doc.value(all.pathTo(p.key.Value), p.key.Line, p.value)
		switch first := lines[strings.ToLower(name)]; {
		case name == "":
		case first != 0:
			v.failf("the role is repeated from line %d", first)
		case !v.given():
			v.failf("the role is empty: indent its keys beneath it, or write {} for one that only tokens have")
		default:
			lines[strings.ToLower(name)] = v.line
			roles = append(roles, readRole(name, v))
			places[RoleID(name)] = v.placeWithin()
		}
	}
	return roles
}

// placeWithin returns the lines of the keys beneath a value, by their paths from it.
func (v value) placeWithin() place {
	within := place{v.doc.file, map[string]int{"": v.line}}
	for path, line := range v.doc.lines {
		if key, ok := strings.CutPrefix(path, v.path+"."); ok {
			within.lines[key] = line
		}
	}
	return within
}

func readRole(name string, v value) *semantic.Role {
	o := v.object("members", "description", "entities", "lookup", "allow", "block", "view", "rows", "shared", "operator")
	readDescription(o.get("description"))
	for _, key := range []string{"entities", "rows"} { // left out, each of these means all
		if limit, written := o.fields[key]; written && (!limit.given() || limit.node.Kind != yaml.ScalarNode && len(limit.node.Content) == 0) {
			limit.failf("it is empty: give some, or leave the key out for all")
		}
	}
	operator := readBool(o.get("operator"))
	r := &semantic.Role{
		Name: name, Entities: readNames(o.get("entities")), Shared: readNames(o.get("shared")), Rows: readRowRules(o.get("rows")),
		Lookup: readGrant(o.get("lookup")), Allow: readGrant(o.get("allow")), View: readGrant(o.get("view")),
		Block: readCategories(o.get("block"), catalog.AllCategories), Operator: operator != nil && *operator,
	}
	for _, item := range o.get("members").items() {
		r.Members = append(r.Members, readMember(item))
	}
	if r.Shared != nil && o.lacks("rows") {
		o.get("shared").failf("it lists the entities that are exempt from the key rows, which this role does not have")
	}
	if r.Operator && (r.Rows != nil || r.Entities != nil) {
		o.get("operator").failf("the dashboard shows every entity and everyone's calls, so an operator's role cannot have entities or rows")
	}
	return r
}

func readNames(v value) (names []string) {
	if v.isUnbracketedList() {
		v.failf("put the list in brackets")
		return nil
	}
	for _, item := range v.items() {
		names = append(names, readName(item))
	}
	return names
}

func readMember(v value) semantic.Member {
	if v.node.Kind == yaml.MappingNode {
		v.failf("a member has no space after its colon, as in group:support")
		return semantic.Member{}
	}
	s, ok := v.word()
	kind, rest, _ := strings.Cut(s, ":")
	m := semantic.Member{Kind: semantic.MemberKind(strings.ToLower(strings.TrimSpace(kind))), Value: strings.TrimSpace(rest)}
	switch m.Kind {
	case semantic.ClaimMember:
		claim, value, _ := strings.Cut(m.Value, "=")
		m.Claim, m.Value = strings.TrimSpace(claim), strings.TrimSpace(value)
	case semantic.DomainMember:
		m.Value = strings.TrimPrefix(m.Value, "@")
	}
	if ok && !isWellFormed(m) {
		v.failf("%q is no member: use group:NAME, email:ADDRESS, domain:DOMAIN or claim:NAME=VALUE, in brackets if there are several", text.Clip(s, 80))
	}
	return m
}

func isWellFormed(m semantic.Member) bool {
	kinds := []semantic.MemberKind{semantic.GroupMember, semantic.EmailMember, semantic.DomainMember, semantic.ClaimMember}
	holdsAnother := func(k semantic.MemberKind) bool { // a group's own name may have commas
		return strings.Contains(strings.ReplaceAll(m.Value, " ", ""), ","+string(k)+":")
	}
	switch {
	case m.Value == "" || !slices.Contains(kinds, m.Kind) || slices.ContainsFunc(kinds, holdsAnother):
		return false
	case m.Kind == semantic.EmailMember:
		return strings.Index(m.Value, "@") > 0 && !strings.ContainsAny(m.Value, " ,*")
	case m.Kind == semantic.DomainMember:
		return !strings.ContainsAny(m.Value, "@ ,*")
	}
	return m.Kind != semantic.ClaimMember || m.Claim != ""
}

const claimPrefix = "claim."

func readRowRules(all value) (rules []semantic.RowRule) {
	pairs, _ := all.pairs("workspace.id: claim.workspace_id")
	for _, p := range pairs {
		v := all.doc.value(all.pathTo(p.key.Value), p.key.Line, p.value)
		column, err := semantic.ParseRef(p.key.Value)
		s, _ := v.scalar()
		claim, isClaim := strings.CutPrefix(strings.TrimSpace(s), claimPrefix)
		switch {
		case err != nil:
			v.failf("%v", err)
		case !isClaim || claim == "":
			v.failf("expected claim.NAME, the claim of the caller's token that holds their value")
		case slices.ContainsFunc(rules, func(r semantic.RowRule) bool { return r.Column == column }):
			v.failf("the column is repeated")
		default:
			rules = append(rules, semantic.RowRule{Column: column, Claim: claim})
		}
	}
	return rules
}

// roleDefinition takes one line, so that a difference between two policies says whose it is.
func roleDefinition(r *semantic.Role) string {
	var members, rules []string
	for _, m := range r.Members {
		members = append(members, m.String())
	}
	for _, rule := range r.Rows {
		rules = append(rules, scalar(rule.Column.String()), scalar(claimPrefix+rule.Claim))
	}
	pairs := []string{
		"members", listOfAny(members), "entities", listOfAny(r.Entities), "lookup", listOfAny(r.Lookup.Names()), "allow", listOfAny(r.Allow.Names()),
		"block", listOfAny(r.Block.Names()), "view", listOfAny(r.View.Names()),
	}
	if rules != nil {
		pairs = append(pairs, "rows", flow(rules...), "shared", listOfAny(r.Shared))
	}
	if r.Operator {
		pairs = append(pairs, "operator", "true")
	}
	return flow(pairs...)
}
