-- Some visits have no member, and some fall on a day on which the member has another.
select n as id, nullif(n * n % 11, 0) as member_id, (array['ad', 'mail', 'search'])[n * n % 11 % 3 + 1] as channel,
       (array['phone', 'desk'])[n % 2 + 1] as device,
       timestamp '2024-01-01 07:00' + n * interval '13 hours' as started_at
from generate_series(1, 170) n
