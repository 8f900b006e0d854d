package tagger

import "strings"

// subjects is a set of the lists in subjects.yaml, with a bit for each. It is a
// string so that it can be of any size, and still be compared and shared. Its
// last byte is never zero.
type subjects string

const noSubjects subjects = ""

// nthSubject returns the set of one list.
func nthSubject(n int) subjects {
	bits := make([]byte, n/8+1)
	bits[n/8] = 1 << (n % 8)
	return subjects(bits)
}

// hasAny reports whether the sets share a subject.
func (s subjects) hasAny(t subjects) bool {
	for i := range min(len(s), len(t)) {
		if s[i]&t[i] != 0 {
			return true
		}
	}
	return false
}

// hasAll reports whether s has every subject of t.
func (s subjects) hasAll(t subjects) bool {
	for i := range len(t) {
		if i >= len(s) || t[i]&^s[i] != 0 {
			return false
		}
	}
	return true
}

// with returns the union of the sets.
func (s subjects) with(t subjects) subjects {
	if len(s) < len(t) {
		s, t = t, s
	}
	if s.hasAll(t) {
		return s
	}
	bits := []byte(s)
	for i := range len(t) {
		bits[i] |= t[i]
	}
	return subjects(bits)
}

// among returns the subjects that are in both sets.
func (s subjects) among(t subjects) subjects {
	if !s.hasAny(t) {
		return noSubjects
	}
	bits := []byte(s[:min(len(s), len(t))])
	for i := range bits {
		bits[i] &= t[i]
	}
	return subjects(strings.TrimRight(string(bits), "\x00"))
}

// knownSubjects are those that the code itself asks about.
type knownSubjects struct {
	person, party, reachable, authored, password, relative, dossier                      subjects
	thing, goods, firm, area, deal, title, software, program, upload                     subjects
	trade, tenant, solo, personalAccount, premises, business, address, home, buyer       subjects
	bookkeeping, chart, pay, bank, means, money                                          subjects
	harmless, quantity, listed, numbered, unblocked, tally, rewritten                    subjects
	content, datatype, selector, classifier, choice, identifier, questionnaire, anyOwner subjects
	change, caption, tagging                                                             subjects
	// someone is a person or a party, and impersonal a thing, a firm or an area.
	// inherited holds those that a record passes on to the tables that point to it.
	// measured holds those in which a count may be of one person's cells or days.
	someone, impersonal, inherited, measured subjects
}

func newKnownSubjects(named map[string]subjects) knownSubjects {
	k := knownSubjects{
		person: named["person"], party: named["party"], reachable: named["reachable"], authored: named["authored"],
		password: named["password"], relative: named["relative"], dossier: named["dossier"],
		thing: named["thing"], goods: named["goods"], firm: named["firm"], area: named["area"],
		deal: named["deal"], title: named["title"], software: named["software"], upload: named["upload"], program: named["program"],
		trade: named["trade"], tenant: named["tenant"], solo: named["solo"], personalAccount: named["personal_account"],
		premises: named["premises"], business: named["business"], address: named["address"], home: named["home"], buyer: named["buyer"],
		bookkeeping: named["bookkeeping"], chart: named["chart"], pay: named["pay"], bank: named["bank"],
		means: named["means"], money: named["money"],
		harmless: named["harmless"], quantity: named["quantity"], listed: named["listed"], numbered: named["numbered"],
		unblocked: named["unblocked"], tally: named["tally"], rewritten: named["rewritten"],
		content: named["content"], datatype: named["datatype"], selector: named["selector"], classifier: named["classifier"],
		choice: named["choice"], identifier: named["identifier"], questionnaire: named["questionnaire"], anyOwner: named["any_owner"],
		change: named["change"], caption: named["caption"], tagging: named["tagging"],
	}
	k.someone, k.impersonal = k.person.with(k.party), k.thing.with(k.firm).with(k.area)
	k.measured = named["health"].with(named["body"]).with(named["work"])
	k.inherited = k.chart.with(named["docket"]).with(k.pay).with(k.bank)
	return k
}
