{version: 1, name: post, binding: {single_table: public.posts}, identity: id}
---
{version: 1, name: video, binding: {single_table: public.videos}, identity: id}
---
{version: 1, name: remark, binding: {single_table: public.remarks}, identity: id}
---
{version: 1, name: price, binding: {single_table: public.prices}, identity: id}
---
{version: 1, name: offer, binding: {single_table: public.offers}, identity: code}
---
{version: 1, name: part, binding: {single_table: public.parts}, identity: id}
---
version: 1
name: sale
binding: {single_table: public.sales}
identity: id
columns:
  code: {expr: upper(trim(typed_code))}
  amount: {expr: quantity * price.cents}
---
version: 1
name: on_post
source_entity: remark
target_entity: post
on: {source: subject_id, target: id}
where: subject_type = 'Post'
---
version: 1
name: on_video
source_entity: remark
target_entity: video
on: {source: subject_id, target: id}
where: remark.subject_type = 'Video'
---
version: 1
name: price_then
source_entity: sale
target_entity: price
on: {source: sku, target: sku}
where: sold_on >= valid_from and (valid_to is null or sold_on < valid_to)
cardinality: many_to_one
---
version: 1
name: redeemed
source_entity: sale
target_entity: offer
on: {source: code, target: code}
reverse: redemptions
---
version: 1
name: whole
source_entity: part
target_entity: part
on: {source: whole_id, target: id}
where: not whole.retired
reverse: pieces
---
{version: 1, name: votes, entity: remark, measure: {agg: sum, column: votes}}
---
{version: 1, name: takings, entity: sale, measure: {agg: sum, column: amount}}
