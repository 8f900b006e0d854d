package nouns

import (
	"strings"
	"testing"

	"sb/lib/catalog"
)

// table makes a table of "name column column", whose first column is its key.
func table(spec string) *catalog.Table {
	fields := strings.Fields(spec)
	t := &catalog.Table{Relation: catalog.Relation{Schema: "public", Name: fields[0]}}
	for _, name := range fields[1:] {
		t.Columns = append(t.Columns, &catalog.Column{Name: name})
	}
	if len(fields) > 1 {
		t.UniqueKeys = []catalog.UniqueKey{{Columns: fields[1:2], Primary: true}}
	}
	return t
}

// The first table of each schema is the one asked about.
func TestOf(t *testing.T) {
	for schema, want := range map[string]string{
		"tbl_InvoiceLines":                       "invoice line, invoice lines",
		"category":                               "category, categories",
		"lines_of_business":                      "line of business, lines of business",
		"sales_by_region":                        "sales by region, sales by region rows",
		"2024_budgets":                           "budgets 2024, budgets 2024 rows",
		"?!":                                     "record, records",
		"kunden kunde_id":                        "kunde, kunden",
		"posts_tags, posts, tags":                "post tag, posts tags",
		"t_shirts":                               "t shirt, t shirts",
		"t_orders, t_users":                      "order, orders",
		"fact_sales, dim_date":                   "sale, sales",
		"page_view, user_view":                   "page view, page views",
		"wp_posts, wp_users, wp_terms, wp_links": "post, posts",
		"xqinvoices, xqvendor, xqorderline":      "invoice, invoices",
		"products, projects, profiles":           "product, products",
		"orderline, orderitem, ordernote":        "order line, order lines",
		"ci_builds, ci_runners, users, projects": "ci build, ci builds",
	} {
		var tables []*catalog.Table
		for spec := range strings.SplitSeq(schema, ",") {
			tables = append(tables, table(spec))
		}
		one, many := Read(tables).Of(tables[0])
		if got := one.String() + ", " + many.String(); got != want {
			t.Errorf("%s: got %q, want %q", schema, got, want)
		}
	}
}

func TestColumnPrefix(t *testing.T) {
	for spec, want := range map[string]string{
		"orders o_key o_date o_total":            "o_",
		"orders o_key o_date total":              "",
		"orders o_key o_date":                    "",
		"orders order_id order_date order_total": "",
		"taxes tax_id tax_rate tax_amount":       "",
	} {
		if got := ColumnPrefix(table(spec)); got != want {
			t.Errorf("%s: got %q, want %q", spec, got, want)
		}
	}
}
