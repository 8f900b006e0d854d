//go:build linux

package main

import (
	_ "embed"
	"os"
	"path/filepath"
	"strings"
	"text/template"
)

//go:embed manifest.json.tmpl
var manifestTemplate string

// A dbtModel is one of the tables that [tables] makes. Its parent's name is empty if it is its own.
type dbtModel struct{ Name, Parent string }

// writeManifest writes the manifest of a dbt project that has built the first n tables. Each model has
// documented columns, tests, a semantic model and five metrics.
func (p project) writeManifest(n int) {
	models := []dbtModel{{Name: tableName(0)}}
	for i := 1; i < n; i++ {
		models = append(models, dbtModel{tableName(i), tableName(i / 4)})
	}
	functions := template.FuncMap{"fields": strings.Fields, "repeat": strings.Repeat}
	file := must(os.Create(filepath.Join(p.dir, "manifest.json")))
	check(must(template.New("").Delims("<<", ">>").Funcs(functions).Parse(manifestTemplate)).Execute(file, models))
	check(file.Close())
}
