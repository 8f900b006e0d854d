package names

import "sb/lib/cli/text"

// Each function here returns the lists of one file in vocabulary/, where a
// comment says what each list is for. A file is read on first use, and callers
// must not change its lists. To add a list, write it in the file and add a field
// of the same name.

// Keys has the words in the names of keys and references.
var Keys = load[struct {
	LastWords, FirstWords, Surrogates, Serials, IDs, WarehouseIDs, NotKeys text.Set
	ExternalSystems, UserRoles, Actors                                     text.Set
	JoinedEndings, DistinctiveEndings                                      []string
}]("keys")

// Joins has the words by which a column is matched with the table that it refers to.
var Joins = load[struct {
	SelfRoles, Superiors, Staff, StaffRoles, Parties, PartyRoles    text.Set
	Qualifiers, GenericNouns, Labels, Positions, Dimensions, Causes text.Set
	NumberedByEach                                                  text.Set
	TypeWords, ClassPrefixes                                        []string
}]("joins")

// Tables has the words in the names of tables and schemas.
var Tables = load[struct {
	Markers, WeakMarkers, NounsWhenLast, TitlePrefixes, Layers, Unspoken, Headers, Reports text.Set
	Copies, CopySchemas, CopyAffixes, Trails, Goods, Depots                                text.Set
	Documents, Lines, Revenue, Spending, Sales, Offerings, Ledgers, Stocks                 text.Set
	Settings, Examinations, Scheduled, Places, Calendars, CalendarWords, Histories         text.Set
	Departments, Sites, UnitLabels, Payments, Recurring, Staff, Books, Bills, Terms        text.Set
}]("tables")

// Frameworks has the tables and schemas that frameworks and platforms keep for themselves.
var Frameworks = load[struct{ Schemas, Tables, WritesUTC [][]string }]("frameworks")

// Times has the words in the names of dates and times.
var Times = load[struct {
	Generic, Upkeep, UpkeepAffixes, Overwritten         text.Set
	Plans, Exits, Events, Creation, Starts, VerbEndings text.Set
	LaterStages, SpanStarts                             text.Set
	SpanEnds                                            [][]string
	JoinedEndings, JoinedPrepositions                   []string
	Verbs                                               map[string]string
}]("times")

// Periods has the words in tables with a row for each period.
var Periods = load[struct {
	Lengths, Nouns, Snapshots, DateFillers, Codes, CodeFillers           text.Set
	Changes, States, LevelNouns, FlowNouns, VisitorNouns, GenericNumbers text.Set
}]("periods")

// Rows has the words that mark a row as deleted, as an old version, or as being
// in some other state.
var Rows = load[struct {
	Deleted, DeletedNames, DeletedFillers                          text.Set
	VersionPrefixes, Validity, VersionStarts, VersionEnds, Current text.Set
	FlagWords, Statuses, Kinds, Undone                             text.Set
	TrueValues                                                     []string
}]("rows")

// Quantities has the words in the names of numbers.
var Quantities = load[struct {
	Amounts, Measurements, Counts, Prices, Rates, Balances                             text.Set
	LeadingHeads, Qualifiers, NotMeasured, Codes, CountPrefixes, Ratios, Averages      text.Set
	Levies, PerUnit, Charged, ListPrices, Levels, Remainders, Storage, Weights, Deals  text.Set
	MainSums, LineTotals, DocumentCharges, UnitsSold, LineFillers, FractionalDiscounts text.Set
	StockCounts, Intensive, PartialSums, Meters, Tallies, Figures, RecurringFigures    text.Set
	Bounds, Limits, Tariffs, PricedBy                                                  text.Set
	JoinedHeads                                                                        []string
}]("quantities")

// Units has the words for currencies and units of measure.
var Units = load[struct {
	Currencies, MinorUnits, Converted                                       text.Set
	CurrencyColumns, CurrencyCodes, UnitColumns, SideColumns, ColumnFillers text.Set
	OtherCurrencies, CurrencyLookalikes, Outflows, Instruments              text.Set
	Plans, VersionColumns                                                   text.Set
	Spellings                                                               map[string]string
}]("units")

// Marks has the words by which a project marks its personal columns.
var Marks = load[struct{ Personal, Confidential, Classifications, Scales, Heights, Denials, Spoilers text.Set }]("marks")

// Prose has the words of questions and comments.
var Prose = load[struct {
	StopWords, Negations text.Set
	Synonyms             [][]string
}]("prose")

// Plurals has the rules of [Singular].
var Plurals = load[struct {
	Invariant text.Set
	Irregular map[string]string
	Endings   [][]string
	Suffixes  []string
}]("plurals")

// Abbreviations has the short forms that [SpellOut] has on its list.
var Abbreviations = load[struct{ Meanings map[string]string }]("abbreviations")

var (
	dictionaryFile = load[struct{ Words []string }]("dictionary")
	fieldsFile     = load[struct{ Words, Numbered text.Set }]("fields")
	piecesFile     = load[struct{ Common, NeverSplit text.Set }]("pieces")
)
