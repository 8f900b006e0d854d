package names

import (
	"slices"
	"strings"
	"testing"

	"sb/lib/cli/text"
)

// expect checks a function of a name against the words that it should give.
func expect[Result ~[]string](t *testing.T, read func(string) Result, cases map[string]string) {
	t.Helper()
	for name, want := range cases {
		if got := strings.Join(read(name), " "); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

// expectOnly checks that a test passes the names in yes, and none of those in no.
func expectOnly(t *testing.T, test func(string) bool, yes, no string) {
	t.Helper()
	for name := range strings.FieldsSeq(yes + " " + no) {
		if want := text.SetOf(yes)[name]; test(name) != want {
			t.Errorf("%s: got %v", name, !want)
		}
	}
}

func TestWordsSplitAsAReaderWould(t *testing.T) {
	expect(t, Words, map[string]string{
		"HTTPStatus_code2": "http status code 2", "imageURLs": "image urls", "__E-Mail!": "e mail", "PrénomÉlève": "prénom élève", "_": "",
	})
}

func TestUnaccent(t *testing.T) {
	for name, want := range map[string]string{"Straße_Nº": "Strasse_No", "re\u0301sumé": "resume", "ｶﾞ": "ガ", "plain": "plain"} {
		if got := Unaccent(name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestSplit(t *testing.T) {
	known := LexiconOf(text.SetOf("unit units in stock pass word password credit credits core score cust name"))
	expect(t, func(word string) []string { return Split(word, known) }, map[string]string{
		"unitsinstock": "units in stock", "password": "password", "creditscore": "credit score",
		"xxcustname": "", "custnamex": "", "": "", strings.Repeat("in", 32): "",
	})
	expect(t, func(word string) []string { return SplitPartly(word, known) }, map[string]string{
		"unitsinstock": "units in stock", "xxcustname": "xx cust name", "custzznamex": "cust zz name x", "zebra": "zebra", "": "",
	})
}

func TestSplitCountsTheWordsThatAPieceStandsFor(t *testing.T) {
	words := map[string]int{"cust": 1, "mode": 1, "model": 1, "name": 1, "lname": 2}
	known := func(piece string) int { return words[piece] }
	expect(t, func(word string) []string { return Split(word, known) }, map[string]string{"modelname": "model name", "custlname": "cust lname"})
}

func TestPiecesWithinNeedMoreThanChance(t *testing.T) {
	known := text.SetOf("car pet ticker carpet")
	expect(t, func(word string) []string { return PiecesWithin(word, known) }, map[string]string{
		"sbticker": "sb ticker", "carpet": "car pet", "scarf": "", "ticker": "",
	})
}

func TestSingular(t *testing.T) {
	expect(t, func(word string) []string { return []string{Singular(word)} }, map[string]string{
		"orders": "order", "addresses": "address", "categories": "category", "statuses": "status", "warehouses": "warehouse",
		"diagnoses": "diagnosis", "shelves": "shelf", "people": "person", "movies": "movie", "ids": "id", "ciudades": "ciudad",
		"order": "order", "address": "address", "campus": "campus", "basis": "basis", "news": "news", "gas": "gas", "s": "s", "": "",
	})
}

func TestSingularAmongKnownWords(t *testing.T) {
	known := text.SetOf("imei kunde base bas")
	expect(t, func(word string) []string { return []string{SingularAmong(word, known.Has, "es", "s", "n")} }, map[string]string{
		"imeis": "imei", "kunden": "kunde", "bases": "base", "basis": "basis", "orders": "order",
	})
}

func TestPlural(t *testing.T) {
	expect(t, func(name string) Phrase { return PhraseOf(name).Plural() }, map[string]string{
		"order_item": "order items", "category": "categories", "day": "days", "batch": "batches", "person": "people",
		"staff": "staff rows", "shipped": "shipped rows", "订单": "订单 rows", "": "rows",
	})
}

func TestPhraseOf(t *testing.T) {
	expect(t, PhraseOf, map[string]string{
		"SalesOrderDetail": "sales order detail", "salesorderdetail": "sales order detail", "s3_objects": "s3 objects",
		"Address2": "address2", "network": "network", "namespace": "namespace", "subtotal": "subtotal",
	})
}

func TestThenSaysSharedWordsOnce(t *testing.T) {
	expect(t, func(name string) Phrase { return Phrase{"net", "sale"}.Then(PhraseOf(name)...) }, map[string]string{
		"total": "net sale total", "sales_amount": "net sales amount", "net_sale_tax": "net sale tax",
	})
}

func TestKeys(t *testing.T) {
	expect(t, KeyStem, map[string]string{
		"billing_address_id": "billing address", "id_billing_address": "billing address", "authorid": "author", "id": "", "unit_price": "unit price",
	})
	expectOnly(t, IsKey, "id OrderNo fk_store authorid", "paid valid prepaid identity name")
	expectOnly(t, IsActor, "approved_by DoctorId", "patient_id baby_id")
}

func TestTimes(t *testing.T) {
	expect(t, TimePhrase, map[string]string{
		"birthdate": "birth date", "createdat": "created at", "entrydatetime": "entry datetime",
		"datetime": "datetime", "lastupdate": "lastupdate", "format": "format", "season": "season",
	})
	expectOnly(t, IsUpkeep, "updated_at lastmodifieddate datemodified SystemModstamp _fivetran_synced upd_dt", "created_at last_login download_date model_date")
}

func TestSpellOut(t *testing.T) {
	expect(t, func(name string) Phrase { return SpellOut(Words(name)) }, map[string]string{
		"cust_txn": "customer transaction", "prvdr": "provider", "useracct": "user account", "hwmodel": "hw model",
		"dob": "date of birth", "cd": "cd", "film": "film", "passwords": "passwords",
	})
}

func TestAbbreviatesRanksTheWaysToShorten(t *testing.T) {
	ratings := []float32{
		Abbreviates("cat", "building"), Abbreviates("dept", "department"), Abbreviates("emp", "employee"),
		Abbreviates("cust", "customer"), Abbreviates("bldg", "building"),
	}
	if ratings[0] != 0 || !slices.IsSorted(ratings) || len(slices.Compact(slices.Clone(ratings))) != len(ratings) {
		t.Errorf("ratings %v", ratings)
	}
}

func FuzzSplittingLosesNothing(f *testing.F) {
	for _, name := range []string{"xxcustname", "salesorderid", "é\u0301ｶﾞ", "\xff_", strings.Repeat("id", 40)} {
		f.Add(name)
	}
	known := LexiconOf(CommonPieces())
	f.Fuzz(func(t *testing.T, name string) {
		for _, pieces := range [][]string{Split(name, known), SplitPartly(name, known)} {
			if pieces != nil && strings.Join(pieces, "") != name || slices.Contains(pieces, "") {
				t.Errorf("%q gives %q", name, pieces)
			}
		}
		for _, p := range []Phrase{PhraseOf(name), KeyStem(name), TimePhrase(name), SpellOut(Words(name))} {
			if slices.Contains(p.Plural(), "") {
				t.Errorf("%q gives an empty word in %q", name, p)
			}
		}
	})
}
