// Package tagger decides how personal each column of a catalog is, from its
// name, type, comment, table, profile and lineage. It needs no database, network
// or model. Begin with [Tag]; the words that it knows are in vocabulary/.
package tagger

import (
	"sb/lib/catalog"
	"sb/lib/index/shape"
)

// Tag sets the tag of every column and observed query, marks the tables whose
// rows are persons, and drops the default of any column whose values may not
// be shown. The result depends on no tag that the catalog already has.
func Tag(cat *catalog.Catalog) {
	linked := cat.WithForeignKeys(impliedKeys(cat))
	tagAll(linked)
	for i, t := range cat.Tables {
		t.People = linked.Tables[i].People
	}
}

func tagAll(cat *catalog.Catalog) {
	v := builtIn()
	phrases := map[string]phrase{} // most names recur
	read := func(name string) phrase {
		p, ok := phrases[name]
		if !ok {
			p = v.read(name)
			phrases[name] = p
		}
		return p
	}
	tables := v.judgeTables(read, cat.Tables...)
	v.loosenChoiceLists(tables)
	for _, t := range tables {
		t.markPersonKeys(cat)
		t.markMembers(cat)
		v.inheritFromLeftOut(cat, t, read)
	}
	guardLinks(tables)
	markCopies(cat)
	cat.Inherit()
	for guardLookups(cat) {
		cat.Inherit()
	}
	findPeopleInViews(cat)
	for _, t := range tables {
		for _, c := range t.columns {
			c.Default, c.TagKept = shape.Scrub(c.Default), false
			c.judgeKeys(read)
		}
	}
	cat.SettleTags()
}

func (v *vocabulary) judgeTables(read func(string) phrase, all ...*catalog.Table) (tables []*table) {
	neighbours := map[string]bool{}
	for _, each := range all {
		neighbours[read(each.Name).String()] = true
	}
	for _, each := range all {
		tables = append(tables, v.newTable(each, neighbours, read))
	}
	v.findRecords(tables)
	for _, t := range tables {
		for _, c := range t.columns {
			c.Tag = c.judge()
		}
		for _, c := range t.columns {
			c.Tag = c.Join(c.byCodeBeside())
			c.TellsFact = c.tellsFact()
		}
	}
	return tables
}
