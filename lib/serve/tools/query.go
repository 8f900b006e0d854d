package tools

const queryDescription = `Answer in one call what get_metric cannot, with Postgres expressions over entity.column. Where a declared metric fits, name it and do not rebuild it. Never write SQL clauses, JOINs or table names: joins are found for you, and never double-count. ` +
	`With aggregates or metrics in select, every other item is a group; with none, rows are listed. / never truncates, and NULLs sort last. Examples:
{"select":["product.category","sum(line.quantity * line.price) as sales","count(order.*) filter (where order.status = 'refunded') as refunds"],"where":"order.placed_at >= current_date - 30","order_by":["sales desc"]}
{"from":"customer","select":["count(*)"],"where":"exists(order) and not exists(order where order.total > 100)"}
{"let":["customer.orders = count(order.*)"],"select":["customer.orders","count(customer.*)"]}
{"select":["product.category","product.name","sum(line.quantity) as units","rank() over (partition by product.category order by units desc) as place"],"having":"place <= 3"}
{"select":["revenue"],"time_grain":"day","fill":true,"then":[{"select":["avg(revenue)"]}]}`

const stageSchema = `"where":{"type":"string"},"having":{"type":"string"},"order_by":{"type":"array","items":{"type":"string"}},"distinct":{"type":"boolean"},"limit":{"type":"integer"}`

const querySchema = `{"type":"object","properties":{
"select":{"type":"array","items":{"type":"string"},"description":"Expressions, each with an optional 'as name', or entity.*. Beside Postgres's functions and windows: metrics by name, median, percentile(x, 0.9), first(x order by y), last, and prior, running, trailing and total as in get_metric."},
"from":{"type":"string","description":"The entity of count(*), bare columns and exists. Its groups show even with no related rows."},
` + stageSchema + `,
"let":{"type":"array","items":{"type":"string"},"description":"Columns for this call: entity.name = expression. An aggregate in one is over the rows that each row reaches."},
"then":{"type":"array","description":"Further stages, each over the columns of the result before.","items":{"type":"object","properties":{"select":{"type":"array","items":{"type":"string"}},` + stageSchema + `}}},
"time_grain":{"type":"string","description":"This and the next six are as in get_metric. It adds the column time_bucket."},
"time_range":{"type":"object","properties":{"start":{"type":"string"},"end":{"type":"string"}}},
"time_dimension":{"type":"string"},"time_zone":{"type":"string"},"week_start":{"type":"string"},"fill":{"type":"boolean"},"via":{"type":"array","items":{"type":"string"}},
"explain":{"type":"boolean","description":"Also give the SQL and the paths."},
` + cursorSchema + `},"required":["select"]}`
