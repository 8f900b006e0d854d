name: site
profile: site
flags:
  send_anonymous_usage_stats: false
models:
  site:
    +materialized: table
