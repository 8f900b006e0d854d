select id from {{ source('raw', 'stores') }}
