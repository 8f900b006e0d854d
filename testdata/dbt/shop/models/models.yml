sources:
  - name: raw
    tables:
      - name: orders
      - name: customers
      - name: refunds
      - name: stock
      - name: stores
        description: The shops, as the till system has them.
        columns:
          - name: id
            data_tests:
              - unique
              - relationships: {arguments: {to: "ref('outlets', v=1)", field: id}}

seeds:
  - name: regions
    columns:
      - {name: code, data_tests: [unique, not_null]}

models:
  - name: days
    time_spine: {standard_granularity_column: day}
    columns:
      - {name: day, granularity: day}

  - name: orders
    description: One row for each order placed.
    columns:
      - {name: id, description: The order's number., data_tests: [unique, not_null]}
      - name: customer_id
        data_tests:
          - relationships: {arguments: {to: "ref('customers')", field: id}}
      - name: store_id
        data_tests:
          - relationships: {arguments: {to: "source('raw', 'stores')", field: id}}
      - name: items
        data_tests:
          - relationships:
              arguments: {to: "ref('customers')", field: id}
              config: {where: "status = 'void'"}

  - name: customers
    columns:
      - {name: id, data_tests: [unique, not_null]}

  - name: stock_levels
    data_tests:
      - unique_combination_of_columns: {arguments: {combination_of_columns: [store_id, day]}}
    columns:
      - name: store_id
        data_tests:
          - relationships: {arguments: {to: "ref('outlets')", field: id}}

  - name: order_states
    columns:
      - name: customer_id
        data_tests:
          - unique: {config: {where: "status = 'open'"}}

  - name: outlets
    latest_version: 2
    config: {contract: {enforced: true}}
    columns:
      - {name: id, data_type: integer, constraints: [{type: primary_key}]}
      - {name: Format, data_type: text, quote: true}
    versions:
      - {v: 1, columns: [{include: all, exclude: [Format]}]}
      - {v: 2}

  - name: shipments
    config: {materialized: view, contract: {enforced: true}}
    constraints:
      - {type: primary_key, columns: [id]}
      - {type: foreign_key, columns: [order_id], to: "ref('orders')", to_columns: [id]}
    columns:
      - {name: id, data_type: integer}
      - {name: order_id, data_type: integer}
