{{ config(alias='fct_orders', schema='finance') }}
select * from {{ ref('int_orders') }}
