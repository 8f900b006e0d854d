models:
  - name: days
    time_spine: {standard_granularity_column: day}
    columns:
      - {name: day, granularity: day}
  - name: sales
    columns:
      - name: depot_id
        data_tests:
          - relationships: {arguments: {to: "ref('depots')", field: id}}

semantic_models:
  - name: visits
    model: ref('visits')
    defaults: {agg_time_dimension: visited_on}
    entities:
      - {name: visit, type: primary, expr: id}
      - {name: member, type: foreign, expr: member_id}
    dimensions:
      - {name: visited_on, type: time, expr: date(started_at), type_params: {time_granularity: day}}
      - {name: channel, type: categorical}
      - {name: device, type: categorical}
    measures:
      - {name: visits, agg: count, expr: 1, create_metric: true}
      - {name: visitors, agg: count_distinct, expr: member_id, create_metric: true}

  - name: sales
    model: ref('sales')
    defaults: {agg_time_dimension: sold_at}
    entities:
      - {name: sale, type: primary, expr: "'s' || id"}
      - {name: member, type: foreign, expr: member_id}
      - {name: depot, type: foreign, expr: depot_id}
    dimensions:
      - {name: sold_at, type: time, type_params: {time_granularity: day}}
      - {name: due_on, type: time, expr: shipped_on + 10, type_params: {time_granularity: day}}
      - {name: shipping_week, type: time, expr: shipped_on, type_params: {time_granularity: week}}
      - {name: ds, type: time, is_partition: true, type_params: {time_granularity: day}}
      - {name: state, type: categorical, expr: "coalesce(lower(state), 'new')"}
      - {name: size, type: categorical, expr: "case when cents / 400 = 0 then 'small' else 'large' end"}
      - {name: device, type: categorical}
    measures:
      - {name: sales, agg: sum, expr: 1, create_metric: true}
      - {name: buyers, agg: count_distinct, expr: member_id, create_metric: true}
      - {name: cents, agg: sum, create_metric: true}
      - {name: units, agg: sum, create_metric: true}
      - {name: whole_euros, agg: sum, expr: cents / 100, create_metric: true}
      - {name: mean_paid, agg: average, expr: "case lower(state) when 'paid' then cents else 0 end", create_metric: true}
      - {name: middle_cents, agg: percentile, expr: cents, agg_params: {percentile: 0.5, use_discrete_percentile: true}, create_metric: true}
      - {name: early_sales, agg: sum_boolean, expr: "sold_at <= '2024-02-10'", create_metric: true}
      - {name: small_rebates, agg: sum_boolean, expr: rebate <= 0.1, create_metric: true}
      - {name: slowest, agg: max, expr: "extract(day from date_trunc('month', shipped_on) - ds)", create_metric: true}
      - {name: cents_due, agg: sum, expr: cents, agg_time_dimension: due_on, create_metric: true}
      - {name: cents_shipped, agg: sum, expr: cents, agg_time_dimension: shipping_week, create_metric: true}

  - name: depots
    model: ref('depots')
    entities:
      - {name: depot, type: primary, expr: id}
    dimensions:
      - {name: ds, type: time, is_partition: true, type_params: {time_granularity: day}}
      - {name: region, type: categorical}
      - {name: is_north, type: categorical, expr: "coalesce(region = 'north', false)"}

  - name: memberships
    model: ref('memberships')
    primary_entity: membership
    entities:
      - {name: member, type: natural, expr: member_id}
    dimensions:
      - {name: valid_from, type: time, type_params: {time_granularity: day, validity_params: {is_start: true}}}
      - {name: valid_to, type: time, type_params: {time_granularity: day, validity_params: {is_end: true}}}
      - {name: plan, type: categorical}

metrics:
  - name: northern_cents
    label: Northern cents
    type: simple
    type_params: {measure: cents}
    filter: "{{ Dimension('depot__region') }} = 'north'"
  - name: other_cents
    label: Other cents
    type: simple
    type_params: {measure: cents}
    filter: "not {{ Dimension('depot__is_north') }} or {{ Dimension('sale__size') }} = 'small'"
  - name: pro_cents
    label: Pro cents
    type: simple
    type_params: {measure: cents}
    filter: "{{ Dimension('member__plan') }} = 'pro'"
  - name: pro_cents_due
    label: Pro cents due
    type: simple
    type_params: {measure: cents_due}
    filter: "{{ Dimension('member__plan') }} = 'pro'"
  - name: filled_mean
    label: Filled mean
    type: simple
    type_params: {measure: {name: mean_paid, fill_nulls_with: 0}}
    filter: "{{ TimeDimension('metric_time', 'month') }} = '2024-02-01'"
  - name: cents_a_sale
    label: Cents a sale
    type: derived
    type_params: {expr: cents / sales, metrics: [{name: cents}, {name: sales}]}
  - name: units_a_sale
    label: Units a sale
    type: derived
    type_params: {expr: "round(units / sales, 2)", metrics: [{name: units}, {name: sales}]}
  - name: paid_share
    label: Paid share
    type: derived
    type_params:
      expr: "case when cents > 0 then coalesce(paid, 0)::float / cents else 0 end"
      metrics: [{name: cents}, {name: cents, alias: paid, filter: "{{ Dimension('sale__state') }} = 'paid'"}]
  - name: sales_or_one
    label: Sales or one
    type: derived
    type_params: {expr: "coalesce(sales, 1)", metrics: [{name: sales}]}
  - name: visit_to_sale
    label: Visit to sale
    type: conversion
    type_params:
      conversion_type_params: {entity: member, base_measure: visits, conversion_measure: sales, window: 3 days}
  - name: converted_members
    label: Converted members
    type: conversion
    type_params:
      conversion_type_params:
        entity: member
        calculation: conversions
        base_measure: visitors
        conversion_measure: buyers
        window: 1 week
        constant_properties: [{base_property: device, conversion_property: device}]
  - name: phone_conversions
    label: Phone conversions
    type: conversion
    type_params:
      conversion_type_params: {entity: member, calculation: conversions, base_measure: visits, conversion_measure: sales}
    filter: "{{ Dimension('visit__device') }} = 'phone'"
