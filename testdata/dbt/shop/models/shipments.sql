select id, id as order_id from {{ ref('orders') }}
