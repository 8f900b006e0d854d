package dictionary

import (
	"bufio"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"strings"
	"unicode"
)

//go:embed page.html
var pageHTML string

// HTML writes one page that needs no other file and runs no script.
func (d *Dictionary) HTML(w io.Writer) error {
	page, err := template.New("page").Funcs(template.FuncMap{"cells": htmlCells}).Parse(pageHTML)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	if err := page.Execute(out, d); err != nil {
		return err
	}
	return out.Flush()
}

// htmlCells writes a whole row at once: a template would take seconds over the
// million cells of a large database.
func htmlCells(row []string) template.HTML {
	var b strings.Builder
	for _, cell := range row {
		b.WriteString("<td>" + template.HTMLEscapeString(OneLine(cell)) + "</td>")
	}
	return template.HTML(b.String())
}

// Markdown writes GitHub-flavoured Markdown.
func (d *Dictionary) Markdown(w io.Writer) error {
	out := bufio.NewWriter(w) // Flush reports a failure
	fmt.Fprintf(out, "# %s\n\n%s\n", markdown(d.Title), markdown(d.Summary))
	markdownSections(out, "##", d.Sections)
	return out.Flush()
}

func markdownSections(out *bufio.Writer, level string, sections []Section) {
	for _, s := range sections {
		fmt.Fprintf(out, "\n%s %s\n", level, markdown(s.Title))
		if s.Text != "" {
			fmt.Fprintf(out, "\n%s\n", markdown(s.Text))
		}
		if s.Rows != nil {
			fmt.Fprintf(out, "\n%s%s|\n", markdownRow(s.Header), strings.Repeat("|---", len(s.Header)))
		}
		for _, row := range s.Rows {
			fmt.Fprint(out, markdownRow(row))
		}
		markdownSections(out, level+"#", s.Sections)
	}
}

func markdownRow(cells []string) string {
	var b strings.Builder
	for _, cell := range cells {
		b.WriteString("| " + markdown(cell) + " ")
	}
	return b.String() + "|\n"
}

// markdown escapes text for the inside of a line. Entities, unlike backslashes,
// keep a tag from being one in every dialect.
func markdown(s string) string {
	var b strings.Builder
	runes := []rune(OneLine(s))
	inWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	for i, r := range runes {
		switch {
		case strings.ContainsRune("&<>", r):
			b.WriteString(template.HTMLEscapeString(string(r)))
		case strings.ContainsRune("\\`*[]|#~$", r), r == '_' && (!inWord(i-1) || !inWord(i+1)):
			b.WriteString(`\` + string(r))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// OneLine folds white space, and replaces the characters that would command a
// terminal or turn text around.
func OneLine(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r) {
			return unicode.ReplacementChar
		}
		return r
	}, strings.Join(strings.Fields(s), " "))
}
