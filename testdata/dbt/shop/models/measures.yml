# The spec in which metrics name the measures of semantic models.
semantic_models:
  - name: orders
    model: ref('orders')
    defaults: {agg_time_dimension: placed_at}
    entities:
      - {name: order, type: primary, expr: id}
      - {name: customer, type: foreign, expr: customer_id}
    dimensions:
      - {name: placed_at, type: time, type_params: {time_granularity: day}}
      - {name: status, type: categorical}
      - {name: items, type: categorical}
      - {name: is_gift, type: categorical}
      - {name: is_large, type: categorical, expr: total >= 100}
    measures:
      - {name: order_total, agg: sum, expr: total}
      - {name: order_count, agg: sum, expr: 1, create_metric: true}
      - {name: buyers, agg: count_distinct, expr: customer_id, create_metric: true}
      - {name: discounted_orders, agg: count, expr: discount, create_metric: true}
      - {name: mean_total, agg: average, expr: total, create_metric: true}
      - {name: least_total, agg: min, expr: total, create_metric: true}
      - {name: most_items, agg: max, expr: ITEMS, create_metric: true}
      - {name: median_total, agg: median, expr: total, create_metric: true}
      - {name: p90_total, agg: percentile, expr: total, agg_params: {percentile: 0.9}, create_metric: true}
      - {name: gift_orders, agg: sum_boolean, expr: is_gift, create_metric: true}
      - {name: open_total, agg: sum, expr: "case when status = 'open' then total else 0 end", create_metric: true}
      - {name: net_total, agg: sum, expr: (total - discount) * 1.2, create_metric: true}
      - {name: discount, agg: sum}
      - {name: discrete_total, agg: percentile, expr: total, agg_params: {percentile: 0.5, use_discrete_percentile: true}}
      - {name: item_pairs, agg: sum, expr: items / 2}
      - {name: padded_mean, agg: average, expr: "case when is_gift then total else 0 end"}

  - name: customers
    model: ref('customers')
    description: Whoever has an account.
    defaults: {agg_time_dimension: joined_on}
    entities:
      - {name: customer, type: primary, expr: id}
      - {name: region, type: foreign, expr: region_code}
    dimensions:
      - {name: joined_on, type: time, expr: "date_trunc('day', joined_on)", type_params: {time_granularity: day}}
      - {name: segment, type: categorical}
    measures:
      - {name: last_email, agg: max, expr: email}

  - name: regions
    model: ref('regions')
    entities:
      - {name: region, type: primary, expr: code}
    dimensions:
      - {name: climate, type: categorical}

  - name: stock_levels
    model: ref('stock_levels')
    primary_entity: stock_level
    defaults: {agg_time_dimension: counted_on}
    entities:
      - {name: store, type: foreign, expr: store_id}
    dimensions:
      - {name: counted_on, type: time, expr: day, type_params: {time_granularity: day}}
    measures:
      - name: closing_stock
        agg: sum
        expr: units
        create_metric: true
        non_additive_dimension: {name: counted_on, window_choice: max, window_groupings: [store]}
      - name: opening_stock
        agg: sum
        expr: units
        create_metric: true
        non_additive_dimension: {name: counted_on, window_choice: min, window_groupings: [store]}
      - name: latest_day_stock
        agg: sum
        expr: units
        non_additive_dimension: {name: counted_on, window_choice: max}

metrics:
  - name: revenue
    label: Revenue
    description: All orders, with tax.
    type: simple
    type_params: {measure: order_total}
  - name: paid_revenue
    label: Paid revenue
    type: simple
    type_params: {measure: order_total}
    filter: "{{ Dimension('order__status') }} = 'paid'"
  - name: unvoided_revenue
    label: Unvoided revenue
    type: simple
    type_params: {measure: order_total}
    filter: "{{ Dimension('order__status') }} != 'void'"
  - name: other_segment_revenue
    label: Other segment revenue
    type: simple
    type_params: {measure: order_total}
    filter: "{{ Dimension('customer__segment') }} not in ('trade')"
  - name: cold_revenue
    label: Cold revenue
    type: simple
    type_params: {measure: order_total}
    filter: "{{ Dimension('region__climate', entity_path=['customer']) }} = 'cold' and not {{ Dimension('order__is_gift') }}"
  - name: large_live_revenue
    label: Large live revenue
    type: simple
    type_params: {measure: order_total}
    filter: "{{ Dimension('order__is_large') }} and ({{ Dimension('order__status') }} = 'paid' or {{ Dimension('order__status') }} = 'open')"
  - name: winter_revenue
    label: Winter revenue
    type: simple
    type_params: {measure: order_total}
    filter: "{{ TimeDimension('order__placed_at', 'day') }} between '2024-01-10' and '2024-02-13'"
  - name: either_revenue
    label: Either revenue
    type: simple
    type_params: {measure: order_total}
    filter: "{{ Dimension('order__status') }} = 'paid' or {{ Dimension('order__items') }} > 3"
  - name: filled_mean
    label: Filled mean
    type: simple
    type_params: {measure: {name: mean_total, fill_nulls_with: 0}}
  - name: revenue_per_buyer
    label: Revenue per buyer
    type: ratio
    type_params: {numerator: revenue, denominator: buyers}
  - name: paid_order_value
    label: Paid order value
    type: ratio
    type_params: {numerator: revenue, denominator: order_count}
    filter: "{{ Dimension('order__status') }} = 'paid'"
  - name: net_revenue
    label: Net revenue
    type: derived
    type_params:
      expr: revenue - coalesce(refunded, 0)
      metrics: [{name: revenue}, {name: refunded}]
  - name: revenue_growth
    label: Revenue growth
    type: derived
    type_params:
      expr: (revenue - before) * 100.0 / nullif(before, 0)
      metrics: [{name: revenue}, {name: revenue, alias: before, offset_window: 1 month}]
  - name: whole_orders_per_buyer
    label: Whole orders per buyer
    type: derived
    type_params:
      expr: order_count / buyers
      metrics: [{name: order_count}, {name: buyers}]
  - name: since_month_start
    label: Since month start
    type: derived
    type_params:
      expr: revenue - at_start
      metrics: [{name: revenue}, {name: revenue, alias: at_start, offset_to_grain: month}]
  - name: twice_either
    label: Twice either
    type: derived
    type_params:
      expr: either_revenue * 2
      metrics: [{name: either_revenue}]
  - name: running_revenue
    label: Running revenue
    type: cumulative
    type_params: {measure: order_total}
  - name: weekly_buyers
    label: Weekly buyers
    type: cumulative
    type_params: {measure: buyers, cumulative_type_params: {window: 7 days, period_agg: last}}
  - name: rolling_month_revenue
    label: Rolling month revenue
    type: cumulative
    type_params: {measure: order_total, cumulative_type_params: {window: 1 month, period_agg: last}}
  - name: paid_month_to_date
    label: Paid month to date
    type: cumulative
    type_params: {measure: order_total, cumulative_type_params: {grain_to_date: month, period_agg: last}}
    filter: "{{ Dimension('order__status') }} = 'paid'"
  - name: mean_running_revenue
    label: Mean running revenue
    type: cumulative
    type_params: {measure: order_total, cumulative_type_params: {period_agg: average}}
