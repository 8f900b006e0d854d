select n as id, n * 5 % 12 as member_id, n % 3 + 1 as depot_id, (array['phone', 'desk', 'desk'])[n % 3 + 1] as device,
       (array['Paid', 'paid', 'open', null])[n % 4 + 1] as state, nullif(n * 173 % 1000, 173) as cents, (n % 5 + 1)::bigint as units,
       (n % 4 / 10.0)::real as rebate, timestamp '2024-01-01' + n * interval '19 hours' as sold_at,
       date '2024-01-03' + n * 19 / 24 + n % 9 as shipped_on, (timestamp '2024-01-01' + n * interval '19 hours')::date as ds
from generate_series(1, 110) n
