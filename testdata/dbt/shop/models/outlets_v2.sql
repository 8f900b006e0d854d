select id, format as "Format" from {{ source('raw', 'stores') }}
