package tools

const getMetricSchema = `{"type":"object","properties":{
"name":{"type":"string","description":"A metric. Give name, metrics or formulas, or several of them."},
"metrics":{"type":"array","items":{"type":"string"},"description":"Several metrics side by side, even of different entities."},
"formulas":{"type":"array","description":"Arithmetic over metrics: + - * / ( ), numbers, prior(m) for the bucket before, prior(m, 1, year), running(m), running(m, year), trailing(m, 7, day), and total(m), which ignores group_by. Growth: m / prior(m) - 1. Share: m / total(m).",
 "items":{"type":"object","properties":{"name":{"type":"string"},"formula":{"type":"string"}},"required":["name","formula"]}},
"group_by":{"type":"array","items":{"type":"string"},"description":"Columns, as entity.column. For one role of an entity, or across a self-join, join_name.column."},
"filters":{"type":"array","description":"All must hold. ne and not_in keep nulls. Text is case-sensitive. A date against a timestamp means that whole day. is_null on a related entity's id finds rows that have none.",
 "items":{"type":"object","properties":{
  "column":{"type":"string","description":"entity.column, or a metric's name to filter the result rows."},
  "op":{"type":"string","enum":["eq","ne","lt","lte","gt","gte","in","not_in","is_null","not_null","contains","starts_with"]},
  "value":{"type":"string"},
  "values":{"type":"array","items":{"type":"string"},"description":"For in and not_in."}},"required":["column","op"]}},
"time_grain":{"type":"string","enum":["hour","day","week","month","quarter","year","fiscal_quarter","fiscal_year"],"description":"Gives a row for each period."},
"time_range":{"type":"object","description":"YYYY-MM-DD. Both days are included; either may be left out.","properties":{"start":{"type":"string"},"end":{"type":"string"}}},
"time_dimension":{"type":"string","description":"entity.column to use for time, in place of the metric's own."},
"time_zone":{"type":"string","description":"UTC or Area/City. UTC by default, unless a note of list_metrics says otherwise."},
"week_start":{"type":"string","description":"monday, sunday, and so on. Likewise monday by default."},
"fill":{"type":"boolean","description":"Also give periods that have no rows."},
"via":{"type":"array","items":{"type":"string"},"description":"Names from list_joins, to choose a path when there are several."},
"order_by":{"type":"array","description":"The default is by time, then groups. Nulls come last.",
 "items":{"type":"object","properties":{"column":{"type":"string","description":"A metric, a group_by column or time_bucket."},"direction":{"type":"string","enum":["asc","desc"]}},"required":["column"]}},
"limit":{"type":"integer","default":1000,"description":"1 to 10000 rows."},
` + cursorSchema + `}}`
