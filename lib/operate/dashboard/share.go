package dashboard

import (
	"cmp"
	"slices"
)

// A share is one part of a whole. Start and Width are in percent.
type share struct {
	Name         string
	Count        int
	Start, Width float64
}

// layOutShares lays the shares end to end.
func layOutShares(shares []share) []share {
	total, start := 0, 0.0
	for _, s := range shares {
		total += s.Count
	}
	for i, s := range shares {
		shares[i].Start, shares[i].Width = start, 100*float64(s.Count)/float64(cmp.Or(total, 1))
		start += shares[i].Width
	}
	return shares
}

// commonest returns the shares of the names that occur most, blanks aside.
func commonest(names []string) []share {
	const shown = 5
	var shares []share
	slices.Sort(names)
	for i, name := range names {
		if name == "" {
			continue
		}
		if i == 0 || name != names[i-1] {
			shares = append(shares, share{Name: name})
		}
		shares[len(shares)-1].Count++
	}
	slices.SortStableFunc(shares, func(a, b share) int { return b.Count - a.Count })
	return layOutShares(shares)[:min(len(shares), shown)]
}
