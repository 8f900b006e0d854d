package source

import (
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"slices"
	"strings"
)

//go:embed functions.sql
var functionsSQL string

// DefinitionSQL returns an expression for the definition of the view with an oid: its query, then
// a comment that stands for any functions of the user's that it names. It needs [Limits.Qualified].
func DefinitionSQL(oid string) string {
	return querySQL(oid) + " || " + strings.ReplaceAll(strings.TrimSpace(functionsSQL), ":view", oid)
}

// querySQL is like [DefinitionSQL] without the comment, which takes long to plan.
func querySQL(oid string) string {
	return "pg_catalog.pg_get_viewdef(" + oid + ", true)" // pretty, for fewer parentheses
}

// DefinitionHash hashes what [DefinitionSQL] gives: the query and, after a dot, any functions.
func DefinitionHash(definition string) string {
	query, functions := splitDefinition(definition)
	return hashParts(normalize(query), functions)
}

func hashParts(query []string, functions string) string {
	if functions == "" {
		return hash(strings.Join(query, " "))
	}
	return hashParts(query, "") + "." + hash(functions)
}

func coversFunctions(definitionHash string) bool { return strings.Contains(definitionHash, ".") }

// definitionHasHash reports whether a definition is the one that was hashed, or that one with a *
// that has come to stand for further columns, which are among those that isAdded accepts.
func definitionHasHash(definition, stored string, isAdded func(column string) bool) bool {
	query, functions := splitDefinition(definition)
	if !coversFunctions(stored) {
		functions = "" // they need not have been asked for
	}
	tokens := normalize(query)
	return hashParts(tokens, functions) == stored ||
		hash(query) == stored || // as an earlier version hashed it
		hashParts(withoutLastColumns(tokens, isAdded), functions) == stored
}

// withoutLastColumns drops the accepted bare columns from the end of each select list. There they
// move no other column, and the rest of the query would have to change in order to name them.
func withoutLastColumns(tokens []string, accepts func(column string) bool) (kept []string) {
	for _, token := range tokens {
		for token == "FROM" && len(kept) > 2 {
			column, start := kept[len(kept)-1], len(kept)-2
			if kept[start] == "." && start >= 2 {
				start -= 2
			}
			if kept[start] != "," || !isName(column) || !accepts(strings.Trim(column, `"`)) {
				break
			}
			kept = kept[:start]
		}
		kept = append(kept, token)
	}
	return kept
}

func splitDefinition(definition string) (query, functions string) {
	end := strings.LastIndexByte(definition, ';') + 1
	return definition[:end], definition[end:]
}

// normalize returns the tokens of a view's query, without what changes when it is dumped and restored,
// or printed by another version of Postgres.
func normalize(query string) (kept []string) {
	tokens := tokenize(query)
	qualifier := firstTableAlias(tokens)
	for i := 0; i < len(tokens); i++ {
		switch rest := tokens[i:]; {
		case len(rest) > 2 && rest[0] == qualifier && rest[1] == "." && isName(rest[2]) && (i == 0 || tokens[i-1] != "."):
			i++ // from version 16, the columns of a query's only table lack its name
		case hasPrefix(rest, ":", ":", "text", "[", "]"):
			i += 4 // a restore moves the cast of a list to its elements
		case hasPrefix(rest, ":", ":", "text"):
			i += 2
		case len(rest) > 1 && rest[0] == "AS" && namesCast(tokens[:i], rest[1]):
			i++ // a restore names a constant after its type
		default:
			kept = append(kept, rest[0])
		}
	}
	return kept
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

// tokenize splits Postgres's own spelling of a query into words, quoted texts and single marks.
// A doubled quote gives two quoted texts in a row, which nothing else does.
func tokenize(sql string) (tokens []string) {
	for end := 0; end < len(sql); {
		start := end
		end++
		switch c := sql[start]; {
		case c == ' ' || c == '\n':
			continue
		case c == '\'' || c == '"':
			end += strings.IndexByte(sql[end:], c) + 1
		case inWord(c):
			for end < len(sql) && inWord(sql[end]) {
				end++
			}
		}
		tokens = append(tokens, sql[start:end])
	}
	return tokens
}

func inWord(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

// Postgres prints keywords in capitals, and quotes any name that has one.
func isName(token string) bool {
	return token[0] == '"' || token[0] == '_' || 'a' <= token[0] && token[0] <= 'z'
}

func isKeyword(token string) bool { return 'A' <= token[0] && token[0] <= 'Z' }

func hasPrefix(tokens []string, prefix ...string) bool {
	return len(tokens) >= len(prefix) && slices.Equal(tokens[:len(prefix)], prefix)
}

// firstTableAlias returns the name by which the outermost query knows the first item of its FROM.
// Postgres prints no other item's columns without their qualifier, so none can be taken for these.
func firstTableAlias(tokens []string) (alias string) {
	depth, inFrom := 0, false
	for i, token := range tokens {
		switch {
		case token == "(":
			depth++
		case token == ")":
			depth--
		case depth > 0:
		case !inFrom:
			inFrom = token == "FROM" && i > 0 && tokens[i-1] != "DISTINCT"
		case isName(token):
			alias = token
		case token == "," || token == ";" || isKeyword(token) && alias != "":
			return alias
		}
	}
	return alias
}

// internalTypeNames are Postgres's own names of the types that it prints in the standard's words.
var internalTypeNames = strings.Fields(`bool int2 int4 int8 float4 float8 "varchar" "bit" varbit "time" timetz "timestamp" timestamptz "interval" "numeric"`)

// namesCast reports whether an alias is only the name of a type, after a constant of some type.
func namesCast(before []string, alias string) bool {
	cast := len(before)
	for cast > 0 && before[cast-1] != ":" && before[cast-1] != "," && !isKeyword(before[cast-1]) {
		cast--
	}
	if cast < 3 || before[cast-1] != ":" || before[cast-3] != "NULL" && before[cast-3][0] != '\'' {
		return false
	}
	return slices.Contains(before[cast:], alias) || slices.Contains(internalTypeNames, alias)
}
