select m as member_id, (array['free', 'plus', 'pro'])[(m + v) % 3 + 1] as plan,
       timestamp '2024-01-01 12:00' + (m + v * 25) * interval '1 day' as valid_from,
       case when v < 2 then timestamp '2024-01-01 12:00' + (m + v * 25 + 25) * interval '1 day' end as valid_to
from generate_series(1, 10) m, generate_series(0, 2) v
