package compile

import (
	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/semantic"
)

// Fault is [model.Fault].
type Fault = model.Fault

// Check is [model.Check].
func Check(cat *catalog.Catalog, defs *semantic.Definitions) []Fault { return model.Check(cat, defs) }
