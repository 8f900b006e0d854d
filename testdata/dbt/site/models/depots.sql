-- A copy of the depots for each day. They change regions.
select id, date '2024-01-01' + d as ds, (array['north', 'south', null])[(id + d / 7) % 3 + 1] as region
from generate_series(1, 3) id, generate_series(0, 80) d
