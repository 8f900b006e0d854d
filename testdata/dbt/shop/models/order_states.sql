select customer_id, status from {{ ref('orders') }}
