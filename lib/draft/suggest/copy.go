package suggest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/model"
	"sb/lib/query/sql"
	"sb/lib/source"
)

// This file finds the sums that a table repeats from its parent, on each of several rows.

const repeatedFrom = "It is repeated from the "

// whyCopied says of what a column is a copy, or returns "".
func (a *anchor) whyCopied(c *catalog.Column) string {
	if a.isDocumentTotal(c) {
		return repeatedFrom + a.words(c.Name).First() + "."
	}
	if a.mayRepeatInView(a.table, c) {
		from, _ := a.copiedFrom(c)
		return repeatedFrom + "table " + from.String() + "."
	}
	for _, p := range a.possibleCopies(a.node, c) {
		if p.isNamedSo() || a.copies[p.id()] {
			return repeatedFrom + p.to.one.String() + "."
		}
	}
	if a.copies == nil && a.isDrafted { // with no database, what an earlier run found still holds
		if i := strings.Index(a.earlier().declared(c.Name).Description, repeatedFrom); i >= 0 {
			return a.earlier().declared(c.Name).Description[i:]
		}
	}
	return ""
}

// A possibleCopy pairs a sum with one of the row's parent.
type possibleCopy struct {
	*link
	own, parents *catalog.Column
}

func (p possibleCopy) id() [2]catalog.ColumnID {
	return [2]catalog.ColumnID{p.from.table.ColumnID(p.own.Name), p.to.table.ColumnID(p.parents.Name)}
}

// isNamedSo reports whether the name says whose sum it is, as invoice_amount does.
func (p possibleCopy) isNamedSo() bool {
	own, noun := p.from.words(p.own.Name), p.to.mainNoun()
	return own.First() == noun && p.from.mainNoun() != noun && slices.Equal(own, names.Phrase{noun}.Then(p.to.words(p.parents.Name)...))
}

// maxPossibleCopies bounds the parents' sums that one column is compared with.
const maxPossibleCopies = 12

// possibleCopies leaves out what may rightly equal its parent's sum on every row: each payment of a
// subscription is its price, and so is each sale of a product.
func (b *builder) possibleCopies(n *node, c *catalog.Column) (found []possibleCopy) {
	tables := names.Tables()
	if q := b.quantity(n, c); q != amount && q != balance && q != measurement {
		return nil
	}
	for _, l := range n.parents {
		if l.to == n || n.table.UniqueOn(l.columns()) != nil {
			continue
		}
		isOwnEvent := n.one.Has(tables.Payments) || tables.Offerings[l.to.one.Last()] || l.to.one.Has(tables.Recurring) ||
			!tables.Documents[l.to.mainNoun()] && b.ownTimeColumn(n).rank >= rankEvent
		for _, other := range l.to.table.Columns {
			p := possibleCopy{l, c, other}
			if len(found) < maxPossibleCopies && b.quantity(l.to, other) == b.quantity(n, c) && (!isOwnEvent || p.isNamedSo()) {
				found = append(found, p)
			}
		}
	}
	return found
}

// The bounds of comparing one column with its parent's.
const (
	// comparedRows are the first that are not zero, among searchedRows.
	comparedRows, searchedRows = 2000, 50_000
	maxComparisons             = 2000
)

var comparisonLimits = source.Limits{Timeout: time.Second, LockTimeout: 200 * time.Millisecond}

// FindCopies asks the database which sums equal their parent's, on the first rows of each table.
// Only true or false comes back.
func (o *Options) FindCopies(ctx context.Context, db *source.DB, cat *catalog.Catalog) error {
	b := newJoinedBuilder(cat, *o)
	var asked []possibleCopy
	for _, n := range b.nodes {
		for _, c := range n.table.Columns {
			if n.isDrafted && c.Profile.Filled() >= 2 {
				asked = append(asked, slices.DeleteFunc(b.possibleCopies(n, c), func(p possibleCopy) bool { return p.keys() == nil })...)
			}
		}
	}
	asked = asked[:min(len(asked), maxComparisons)]
	copies := map[[2]catalog.ColumnID]bool{}
	// The rows of one parent may lie far apart. So what equals its parent's sum on rows that have no
	// sibling among the first is taken for a copy, unless a search for their siblings clears it.
	for _, withSiblings := range []bool{false, true} {
		var statements []source.Statement
		for _, p := range asked {
			statements = append(statements, source.Statement{SQL: p.sql(withSiblings)})
		}
		if statements == nil {
			break
		}
		var undecided []possibleCopy
		err := db.ReadEach(ctx, comparisonLimits, statements, func(i int, rows [][]*string, err *source.Error) {
			switch {
			case err != nil:
			case rows[0][0] == nil:
				copies[asked[i].id()], undecided = !withSiblings, append(undecided, asked[i])
			default:
				copies[asked[i].id()] = *rows[0][0] == "t"
			}
		})
		if err != nil {
			return fmt.Errorf("comparing sums with their parents': %w", source.Explain(err))
		}
		asked = undecided
	}
	o.copies = copies
	return nil
}

// keys returns those of the join, or nil if the database cannot be asked to compare the columns.
func (p possibleCopy) keys() (keys []model.KeyPair) {
	for _, k := range p.On {
		keys = append(keys, model.KeyPair{From: p.from.table.MatchColumn(k.Source), To: p.to.table.MatchColumn(k.Target)})
	}
	isComputed := slices.ContainsFunc(keys, func(k model.KeyPair) bool { return k.From == nil || k.To == nil })
	if isComputed || p.Where != "" || p.parents.Profile == nil || !p.own.Class().IsNumber() || !p.parents.Class().IsNumber() {
		return nil
	}
	return model.Collate(p.from.table, p.to.table, keys, p.Cardinality)
}

// sql returns a query for whether the column equals its parent's where a parent has several rows, zeros
// and the odd edited row aside. That is NULL if they are equal, and no parent was seen to have several.
func (p possibleCopy) sql(withSiblings bool) string {
	var columns, equal []string
	for _, k := range p.keys() {
		columns, equal = append(columns, catalog.Quote(k.From.Name)), append(equal, sql.KeyEquality(k, "child", "parent"))
	}
	own, keys, table := catalog.Quote(p.own.Name), strings.Join(columns, ", "), p.from.table.SQL()
	rows := fmt.Sprintf("SELECT * FROM (SELECT %s, %s FROM %s LIMIT %d) AS pages WHERE %[2]s::numeric <> 0 LIMIT %[5]d", keys, own, table, searchedRows, comparedRows)
	if withSiblings { // twice as many rows as parents must hold siblings
		rows = fmt.Sprintf("SELECT %[1]s, %[2]s FROM %[3]s WHERE (%[1]s) IN (SELECT %[1]s FROM (%[4]s) AS first) AND %[2]s::numeric <> 0 LIMIT %[5]d", keys, own, table, rows, 2*comparedRows)
	}
	return fmt.Sprintf(`SELECT coalesce(avg(same) FILTER (WHERE siblings > 1) >= 0.9, nullif(coalesce(avg(same), 0) >= 0.9, true))
FROM (SELECT (child.%s::numeric = parent.%s::numeric)::int AS same, " siblings" AS siblings
	FROM (SELECT *, count(*) OVER (PARTITION BY %s) AS " siblings" FROM (%s) AS taken) AS child
	JOIN %s AS parent ON %s) AS compared`, own, catalog.Quote(p.parents.Name), keys, rows, p.to.table.SQL(), strings.Join(equal, " AND "))
}

// isDocumentTotal reports whether the column is a total of a whole document, repeated
// on each of its lines: order_total beside order_number.
func (n *node) isDocumentTotal(c *catalog.Column) bool {
	quantities := names.Quantities()
	p := n.words(c.Name)
	if len(p) < 2 || !names.Tables().Documents[p.First()] {
		return false
	}
	rest := p[1:].Without(quantities.MainSums, quantities.LineTotals, quantities.DocumentCharges, names.Units().Currencies)
	return len(rest) == 0 && n.repeatedDocument(p.First()) != nil
}

// repeatedDocument returns the column that names a row's order, say, if several
// rows can name the same.
func (n *node) repeatedDocument(noun string) *catalog.Column {
	lined := names.Tables().Lines[n.one.Last()] || slices.ContainsFunc(n.table.Columns, func(c *catalog.Column) bool {
		return names.IsKey(c.Name) && names.KeyStem(n.withoutPrefix(c.Name)).Last() == "line"
	})
	for _, c := range n.table.Columns {
		if !names.IsKey(c.Name) || names.KeyStem(n.withoutPrefix(c.Name)).Last() != noun || n.table.UniqueOn([]string{c.Name}) != nil {
			continue
		}
		if p := c.Profile; lined || p != nil && p.Distinct < p.Sampled-p.Nulls {
			return c
		}
	}
	return nil
}
