SELECT date_trunc('month', issued_at) AS month, sum(invoice_total_cents) AS paid_cents
FROM invoices WHERE status = 'paid' GROUP BY 1 ORDER BY 1;

SELECT w.name, sum(i.invoice_total_cents) AS owed_cents
FROM invoices i JOIN workspaces w ON w.id = i.workspace_id
WHERE i.status = 'open' GROUP BY w.name ORDER BY owed_cents DESC LIMIT 10;

SELECT p.title, count(*) AS subscriptions, sum(s.mrr_cents) AS mrr_cents
FROM subscriptions s JOIN plans p ON p.id = s.plan_id WHERE s.status = 'active' GROUP BY p.title;

SELECT seats, unit_price_cents FROM subscription_items WHERE subscription_id = 7;

SELECT id, full_name, role FROM users WHERE workspace_id = 12 ORDER BY created_at;

SELECT count(DISTINCT user_id) AS active_users FROM sessions WHERE created_at >= '2025-12-01';

SELECT card_brand, count(*) AS expiring FROM payment_methods WHERE card_exp_year = 2026 GROUP BY card_brand;

SELECT event_type, sum(quantity) AS operations
FROM usage_events WHERE workspace_id = 12 AND occurred_at >= '2025-12-01' GROUP BY event_type;

SELECT status, count(*) AS tickets FROM support_tickets GROUP BY status;

SELECT scope, count(*) AS live_keys FROM api_keys WHERE revoked_at IS NULL GROUP BY scope;

SELECT country_code, count(*) AS customers FROM billing_profiles GROUP BY country_code;
