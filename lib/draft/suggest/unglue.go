package suggest

import "sb/lib/cli/text"

// pieces are the words that names without separators are often made of.
var pieces = text.SetOf(`account acct actual address amount amt avail available bal balance bank buy card category change code commit cost
	credit currency cust customer date days department detail details discount dtl due each emp employee end extended flag freight
	gross hand hdr header history hours id in inventory invoice item items key last leave level line lines list margin method
	model modified name nation net number on order ordered orders paid part pay payment planned point price product products
	purchase qty quantity quota rate receipt received region rejected reorder retail return review safety sale sales
	scrapped sell ship sick standard start status stock stocked store subcategory subtotal supp supplier supply tax
	territory time total transaction txn type unit units vacation value vendor work year ytd`)

// unglue splits a word that is wholly made of pieces, longest first:
// salesorderdetail, or unitsinstock. It returns nil for any other.
func unglue(word string) phrase {
	const longestPiece, mostPieces = 11, 4
	var split func(rest string, room int) phrase
	split = func(rest string, room int) phrase {
		if pieces[rest] {
			return phrase{rest}
		}
		for cut := min(len(rest)-2, longestPiece); cut >= 2 && room > 1; cut-- {
			if pieces[rest[:cut]] {
				if tail := split(rest[cut:], room-1); tail != nil {
					return append(phrase{rest[:cut]}, tail...)
				}
			}
		}
		return nil
	}
	if len(word) < 6 || solid[word] {
		return nil
	}
	return split(word, mostPieces)
}

// solid words only seem to be made of pieces.
var solid = text.SetOf("online inline network networks datetime onhand payday paydays")
