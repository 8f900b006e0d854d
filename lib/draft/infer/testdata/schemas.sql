-- # short, run-together and long keys
CREATE TABLE author AS SELECT 'a' AS homepage, n AS aid FROM generate_series(1, 5) n;
CREATE TABLE paper AS SELECT n AS paperid, 2000 + n AS year FROM generate_series(1, 5) n;
CREATE TABLE writes AS SELECT n AS aid, n AS paperid FROM generate_series(1, 4) n;
CREATE TABLE cite AS SELECT n AS citingpaperid, n + 1 AS citedpaperid FROM generate_series(1, 4) n;
CREATE TABLE sbcustomer AS SELECT 'C' || n AS sbcustid, 'x' AS sbcusttier, 1 AS sbcustlevel FROM generate_series(1, 5) n;
CREATE TABLE sbtransaction AS SELECT 'T' || n AS sbtxid, 'C' || n % 4 + 1 AS sbtxcustid, 2.5 AS sbtxamount FROM generate_series(1, 9) n;
CREATE TABLE claim AS SELECT n AS claim_identifier, 'open' AS stage FROM generate_series(1, 5) n;
CREATE TABLE claim_amount AS SELECT n AS claim_amount_identifier, n % 4 + 1 AS claim_identifier FROM generate_series(1, 9) n;
-- writes.aid > author.aid
-- writes.paperid > paper.paperid
-- cite.citingpaperid > paper.paperid
-- cite.citedpaperid > paper.paperid
-- sbtransaction.sbtxcustid > sbcustomer.sbcustid
-- claim_amount.claim_identifier > claim.claim_identifier

-- # Rails
CREATE TABLE users AS SELECT n AS id FROM generate_series(1, 60) n;
CREATE TABLE addresses AS SELECT n AS id FROM generate_series(1, 60) n;
CREATE TABLE statuses AS SELECT n AS id FROM generate_series(1, 900) n;
CREATE TABLE ratings AS SELECT n AS id FROM generate_series(1, 8) n;
CREATE TABLE types AS SELECT n AS id FROM generate_series(1, 4) n;
CREATE TABLE items AS SELECT n AS id FROM generate_series(1, 90) n;
CREATE TABLE ci_builds AS SELECT n AS id FROM generate_series(1, 90) n;
CREATE TABLE topic_users AS SELECT n AS id, n % 50 + 1 AS user_id FROM generate_series(1, 90) n;
CREATE TABLE topics AS SELECT n AS id, n % 50 + 1 AS user_id, n % 30 + 1 AS created_by, n % 50 + 1 AS billing_address_id,
  nullif(n / 9, 0) AS parent_id, n % 3 + 1 AS status_id, n % 5 + 1 AS rating, n % 3 + 1 AS payment_type_id,
  n % 9 + 1 AS github_user_id, n % 9 + 1 AS items FROM generate_series(1, 90) n;
CREATE TABLE versions AS SELECT n AS id, n % 40 + 1 AS item_id, (ARRAY['Topic', 'Ci::Build', 'Gone'])[n % 3 + 1] AS item_type FROM generate_series(1, 90) n;
CREATE TABLE flags AS SELECT n AS id, n % 40 + 1 AS user_id, n % 2 AS user_type FROM generate_series(1, 90) n;
-- topic_users.user_id > users.id
-- topics.user_id > users.id
-- topics.created_by > users.id
-- topics.billing_address_id > addresses.id
-- topics.parent_id > topics.id
-- ? topics.status_id > statuses.id
-- ? topics.rating > ratings.id
-- ? topics.payment_type_id > types.id
-- versions.item_id > topics.id Topic
-- versions.item_id > ci_builds.id Ci::Build
-- ? flags.user_id > users.id

-- # Django
CREATE TABLE auth_user AS SELECT n AS id FROM generate_series(1, 30) n;
CREATE TABLE django_content_type AS SELECT n AS id FROM generate_series(1, 9) n;
CREATE TABLE django_admin_log AS SELECT n AS id, n % 9 + 1 AS content_type_id, n AS object_id, n % 20 + 1 AS user_id FROM generate_series(1, 30) n;
CREATE TABLE blog_category AS SELECT n AS id FROM generate_series(1, 9) n;
CREATE TABLE shop_category AS SELECT n AS id FROM generate_series(1, 9) n;
CREATE TABLE shop_product AS SELECT n AS id, n % 9 + 1 AS category_id FROM generate_series(1, 30) n;
CREATE TABLE shop_orderitem AS SELECT n AS id, n AS product_id FROM generate_series(1, 30) n;
CREATE TABLE blog_post AS SELECT n AS id, n % 9 + 1 AS category_id, n % 20 + 1 AS author_id, n % 9 + 1 AS product_id FROM generate_series(1, 30) n;
-- django_admin_log.content_type_id > django_content_type.id
-- django_admin_log.user_id > auth_user.id
-- shop_product.category_id > shop_category.id
-- shop_orderitem.product_id > shop_product.id
-- blog_post.category_id > blog_category.id
-- blog_post.author_id > auth_user.id
-- blog_post.product_id > shop_product.id

-- # a warehouse
CREATE TABLE dim_date AS SELECT 20260100 + n AS date_key FROM generate_series(1, 30) n;
CREATE TABLE dim_product AS SELECT n AS product_key, n % 10 + 1 AS product_id, 'book' AS product_type FROM generate_series(1, 20) n;
CREATE TABLE dim_store AS SELECT n AS store_id, 'store ' || n AS store_name FROM generate_series(1, 9) n;
CREATE TABLE stg_stores AS SELECT n AS store_id FROM generate_series(1, 9) n;
CREATE TABLE stg_sales AS SELECT n AS sale_id, n % 9 + 1 AS store_id FROM generate_series(1, 50) n;
CREATE TABLE fct_sales AS SELECT 20260101 + n % 28 AS order_date_key, 20260102 + n % 28 AS ship_date_key, n % 20 + 1 AS product_key,
  n % 10 + 1 AS product_id, 'book' AS product_type, n % 10 - 1 AS store_id, 'store ' || n % 8 + 1 AS store_name FROM generate_series(1, 50) n;
-- fct_sales.order_date_key > dim_date.date_key
-- fct_sales.ship_date_key > dim_date.date_key
-- fct_sales.product_key > dim_product.product_key
-- fct_sales.store_id > dim_store.store_id
-- stg_sales.store_id > stg_stores.store_id

-- # keys of several columns
CREATE TABLE orders (tenant_id int, id int, PRIMARY KEY (tenant_id, id));
INSERT INTO orders SELECT n % 2, n / 2 + 1 FROM generate_series(0, 39) n;
CREATE TABLE carts AS SELECT * FROM orders;
CREATE TABLE refunds AS SELECT n AS id, n % 2 AS tenant_id, n % 19 + 1 AS order_id, n % 17 + 1 AS cart_id FROM generate_series(1, 40) n;
CREATE TABLE offers AS SELECT n % 25 AS part_id, n * 7 % 50 AS vendor_id, 2.5 AS cost FROM generate_series(1, 50) n;
CREATE TABLE reviews AS SELECT part_id, vendor_id, 4 AS stars FROM offers WHERE part_id < 9;
ALTER TABLE reviews ADD UNIQUE (part_id, vendor_id);
CREATE TABLE purchases AS SELECT row_number() OVER () AS id, part_id, vendor_id FROM offers, generate_series(1, 3);
-- refunds.tenant_id,order_id > orders.tenant_id,id
-- refunds.tenant_id,cart_id > carts.tenant_id,id
-- purchases.part_id,vendor_id > offers.part_id,vendor_id

-- # rivals
CREATE TABLE users AS SELECT n AS id FROM generate_series(1, 30) n;
CREATE TABLE employees AS SELECT n AS id, nullif(n / 4, 0) AS reports_to FROM generate_series(1, 20) n;
CREATE TABLE tags AS SELECT n AS id FROM generate_series(1, 9) n;
CREATE TABLE note_tags AS SELECT n AS id FROM generate_series(1, 9) n;
CREATE TABLE notes AS SELECT n AS id, n % 9 + 1 AS tag_id, n % 15 + 1 AS approved_by, n % 30 + 1 AS created_by FROM generate_series(1, 60) n;
CREATE SCHEMA other;
CREATE TABLE other.scores AS SELECT n AS id, n % 5 + 1 AS user_id FROM generate_series(1, 60) n;
-- employees.reports_to > employees.id
-- notes.created_by > users.id
-- ? notes.approved_by > users.id
-- ? notes.approved_by > employees.id
-- ? notes.tag_id > tags.id
-- ? notes.tag_id > note_tags.id
-- ? other.scores.user_id > users.id

-- # values alone, and a view's own join
CREATE TABLE firms AS SELECT md5('f' || n)::uuid AS id FROM generate_series(1, 30) n;
CREATE TABLE logos AS SELECT id AS firm_id FROM firms;
CREATE TABLE carriers AS SELECT n AS id FROM generate_series(1, 30) n;
CREATE TABLE deals AS SELECT md5('d' || n)::uuid AS id, md5('f' || n % 9 + 1)::uuid AS counterparty, md5('x' || n)::uuid AS trace_id,
  n % 3 + 1 AS ship_via, n % 3 + 1 AS lane_id FROM generate_series(1, 30) n;
CREATE VIEW shipped AS SELECT count(*) FROM deals JOIN carriers ON ship_via = carriers.id;
-- logos.firm_id > firms.id
-- deals.counterparty > firms.id
-- deals.ship_via > carriers.id

-- # orphans, repeats and odd names
CREATE TABLE "Big""Teams" AS SELECT n AS id FROM generate_series(1, 50) n;
CREATE TABLE rooms AS SELECT n AS id FROM generate_series(1, 5) n;
CREATE TABLE desks AS SELECT n % 40 + 1 AS id FROM generate_series(1, 41) n;
CREATE TABLE floors AS SELECT n AS id FROM generate_series(1, 40) n;
CREATE TABLE countries AS SELECT n AS id, chr(64 + n) || 'Z' AS iso_code FROM generate_series(1, 9) n;
CREATE TABLE "Po sts" AS SELECT n AS id, n AS "Big""Team Id", n AS room_id, n % 40 + 1 AS desk_id, n AS floor_id, 'BZ'::char(2) AS country_code FROM generate_series(1, 52) n;
-- "Po sts".Big"Team Id > "Big""Teams".id
-- "Po sts".country_code > countries.iso_code
-- repeated "Po sts".desk_id > desks.id
-- ? "Po sts".floor_id > floors.id

-- # a join that shows whose record a row is
CREATE TABLE patients AS SELECT md5('p' || n)::uuid AS id, 'Ann' AS first_name FROM generate_series(1, 30) n;
CREATE TABLE entries AS SELECT n AS id, md5('p' || n % 9 + 1)::uuid AS about, 'flu' AS reason FROM generate_series(1, 30) n;
-- held entries.about > patients.id

-- # names that mislead
CREATE TABLE users AS SELECT n AS id FROM generate_series(1, 30) n;
CREATE TABLE edit AS SELECT n AS id FROM generate_series(1, 30) n;
CREATE TABLE edit_data (edit int PRIMARY KEY);
INSERT INTO edit_data SELECT id FROM edit;
CREATE TABLE issues AS SELECT n AS id, n % 20 + 1 AS assignee_id, n % 20 + 1 AS edit, n % 3 + 1 AS superseded_by FROM generate_series(1, 30) n;
CREATE TABLE issue_assignees AS SELECT n AS id, n AS issue_id FROM generate_series(1, 30) n;
CREATE TABLE cluster_runners AS SELECT n AS id, n % 5 + 1 AS runner_id FROM generate_series(1, 30) n;
-- issues.assignee_id > users.id
-- ? edit_data.edit > edit.id
-- issues.edit > edit.id
-- issue_assignees.issue_id > issues.id

-- # two tables that number their rows under one name
CREATE TABLE ticket_header (ticket_no int PRIMARY KEY, opened date);
CREATE TABLE repair_ticket (ticket_no int PRIMARY KEY, bench text);
INSERT INTO ticket_header SELECT generate_series(1, 90);
INSERT INTO repair_ticket SELECT generate_series(1, 60);
CREATE TABLE bench_hours AS SELECT n AS id, n % 60 + 1 AS ticket_no FROM generate_series(1, 120) n;
CREATE TABLE ticket_notes AS SELECT n AS id, n % 60 + 1 AS ticket_no FROM generate_series(1, 120) n;
CREATE TABLE scans AS SELECT n AS id, n % 90 + 1 AS ticket_no FROM generate_series(1, 120) n;
-- ? repair_ticket.ticket_no > ticket_header.ticket_no
-- ? bench_hours.ticket_no > ticket_header.ticket_no
-- ? bench_hours.ticket_no > repair_ticket.ticket_no
-- ticket_notes.ticket_no > ticket_header.ticket_no
-- scans.ticket_no > ticket_header.ticket_no

-- # small numbers that merely fit
CREATE TABLE alarms AS SELECT n AS id FROM generate_series(1, 30) n;
CREATE TABLE pings AS SELECT n AS id, n % 7 + 1 AS alarm_id FROM generate_series(1, 200) n;
CREATE TABLE resets AS SELECT n AS id, n % 7 * 4 + 1 AS alarm_id FROM generate_series(1, 200) n;
CREATE TABLE dim_cust AS SELECT n AS cust_sk FROM generate_series(1, 30) n;
CREATE TABLE dim_custodian AS SELECT n AS custodian_id FROM generate_series(1, 28) n;
CREATE TABLE fct_vault AS SELECT 2.5 AS weight, n % 25 + 1 AS cust_id FROM generate_series(1, 90) n;
CREATE TABLE fct_visit AS SELECT 2.5 AS weight, n % 25 + 1 AS cust_sk FROM generate_series(1, 90) n;
-- ? pings.alarm_id > alarms.id
-- resets.alarm_id > alarms.id
-- ? fct_vault.cust_id > dim_cust.cust_sk
-- ? fct_vault.cust_id > dim_custodian.custodian_id
-- fct_visit.cust_sk > dim_cust.cust_sk

-- # numbers from the other party's books
CREATE TABLE invoices AS SELECT n AS invoice_no FROM generate_series(1, 30) n;
CREATE TABLE accounts AS SELECT n AS account_no FROM generate_series(1, 30) n;
CREATE TABLE suppliers AS SELECT n AS id, n AS account_no FROM generate_series(1, 30) n;
CREATE TABLE purchases AS SELECT n AS id, n AS invoice_no, n AS account_no FROM generate_series(1, 30) n;
CREATE TABLE payments AS SELECT n AS id, n AS invoice_no FROM generate_series(1, 30) n;
-- ? suppliers.account_no > accounts.account_no
-- ? purchases.invoice_no > invoices.invoice_no
-- purchases.account_no > accounts.account_no
-- payments.invoice_no > invoices.invoice_no

-- # a key that is only its table's prefix, and days as numbers
CREATE TABLE field_agent AS SELECT n AS zq_no, 'x' AS zq_grade, 1 AS zq_level FROM generate_series(1, 9) n;
CREATE TABLE cal AS SELECT to_char(date '2020-01-01' + n, 'YYYYMMDD')::int AS day_key, 1 AS week FROM generate_series(1, 2000) n;
CREATE TABLE calls AS SELECT n AS cl_no, n % 9 + 1 AS cl_zq_no, 20200201 + n % 20 AS cl_made_day_key FROM generate_series(1, 90) n;
-- calls.cl_zq_no > field_agent.zq_no
-- calls.cl_made_day_key > cal.day_key
