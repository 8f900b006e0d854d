# The spec in which a model holds its own metrics.
models:
  - name: refunds
    description: Money paid back.
    semantic_model: true
    agg_time_dimension: refunded_on
    columns:
      - {name: id, entity: {name: refund, type: primary}}
      - {name: order_id, entity: {name: order, type: foreign}}
      - {name: cause, dimension: categorical}
      - {name: refunded_on, granularity: day, dimension: {type: time}}
    metrics:
      - {name: refunded, type: simple, agg: sum, expr: amount, fill_nulls_with: 0}
      - {name: refund_count, type: simple, agg: count, expr: 1}
      - {name: p75_refund, type: simple, agg: percentile, expr: amount, percentile: 0.75, percentile_type: continuous}
      - name: trade_refunded
        type: simple
        agg: sum
        expr: amount
        filter: "{{ Dimension('customer__segment', entity_path=['order']) }} = 'trade'"
      - {name: refunded_to_date, type: cumulative, input_metric: refunded, period_agg: last}
      - name: late_refund_share
        type: ratio
        numerator: {name: refund_count, alias: late, filter: "{{ Dimension('refund__cause') }} = 'late'"}
        denominator: refund_count
