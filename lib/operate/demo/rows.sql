-- The books of 2025, as they stood at its end. Every value follows from a hash
-- or a count, and every insert is ordered, so that any Postgres in any time zone
-- makes the same rows.

SET LOCAL timezone = 'UTC';

CREATE FUNCTION pg_temp.digest(topic text, key bigint) RETURNS text LANGUAGE sql STABLE
RETURN encode(sha256(convert_to(topic || key::text, 'UTF8')), 'hex');

-- A number from 0 to n - 1.
CREATE FUNCTION pg_temp.draw(topic text, key bigint, n integer) RETURNS integer LANGUAGE sql STABLE
RETURN ('x' || left(pg_temp.digest(topic, key), 7))::bit(28)::integer % n;

-- One of the choices. Repeating a choice makes it likelier.
CREATE FUNCTION pg_temp.pick(topic text, key bigint, VARIADIC choices text[]) RETURNS text LANGUAGE sql STABLE
RETURN choices[1 + pg_temp.draw(topic, key, cardinality(choices))];

-- A whole second from since up to until.
CREATE FUNCTION pg_temp.moment(topic text, key bigint, since timestamptz, until timestamptz DEFAULT '2026-01-01')
RETURNS timestamptz LANGUAGE sql STABLE
RETURN since + pg_temp.draw(topic, key, extract(epoch FROM until - since)::integer) * interval '1 second';

INSERT INTO plans (plan_code, title, monthly_price_cents, included_seats, sla_tier, is_active) VALUES
    ('free', 'Free', 0, 3, 'none', true),
    ('team', 'Team', 6000, 5, 'standard', true),
    ('business', 'Business', 24000, 10, 'priority', true),
    ('enterprise', 'Enterprise', 90000, 20, 'dedicated', true);

-- Half of the customers came before 2025, and the rest through the year.
INSERT INTO workspaces (name, slug, region, plan_tier, seat_count, created_at)
SELECT name, lower(replace(name, ' ', '-')),
       pg_temp.pick('region', n, 'us-east', 'us-east', 'us-east', 'us-west', 'eu-central', 'eu-central', 'ap-southeast'),
       plan_code,
       included_seats + CASE plan_code WHEN 'free' THEN 0 ELSE pg_temp.draw('seats', n, included_seats) END,
       pg_temp.moment('signup', n, day, day + interval '5 days')
FROM generate_series(1, 60) AS n,
     concat_ws(' ', (ARRAY['Amber', 'Birch', 'Cobalt', 'Dune', 'Ember', 'Fjord', 'Garnet', 'Heron', 'Indigo', 'Juniper', 'Kelp', 'Lumen'])[1 + n % 12],
                    (ARRAY['Labs', 'Freight', 'Studio', 'Foods', 'Robotics'])[1 + n % 5]) AS name,
     date_trunc('day', timestamptz '2025-01-01' + (n - 31) * interval '12 days') AS day,
     plans
WHERE plan_code = pg_temp.pick('tier', n, 'free', 'team', 'team', 'team', 'business', 'business', 'business', 'enterprise')
ORDER BY n;

-- Some customers upgraded from Team, some left, and the newest are on trial.
INSERT INTO subscriptions (workspace_id, plan_id, status, mrr_cents, started_at, canceled_at, trial_ends_at)
WITH story AS (
    SELECT w.*, p.id AS plan_id,
           CASE WHEN p.id > 2 AND w.id <= 40 AND w.id % 4 = 0
                THEN pg_temp.moment('upgrade', w.id, greatest(w.created_at + interval '60 days', '2025-02-01'), '2025-11-01') END AS upgraded_at,
           CASE WHEN w.id <= 45 AND w.id % 8 = 3
                THEN pg_temp.moment('churn', w.id, greatest(w.created_at + interval '90 days', '2025-03-01')) END AS left_at,
           CASE WHEN p.id > 1 AND (w.id % 3 = 0 OR w.id > 57) THEN w.created_at + interval '30 days' END AS trial_ends_at
    FROM workspaces w JOIN plans p ON p.plan_code = w.plan_tier
)
SELECT id, 2, 'canceled', 0, created_at AS started_at, upgraded_at, trial_ends_at FROM story WHERE upgraded_at IS NOT NULL
UNION ALL
SELECT id, plan_id,
       CASE WHEN left_at IS NOT NULL THEN 'canceled'
            WHEN trial_ends_at >= '2026-01-01' THEN 'trialing'
            WHEN plan_id > 1 AND id % 13 = 5 THEN 'past_due'
            ELSE 'active' END,
       0, coalesce(upgraded_at, created_at), left_at, CASE WHEN upgraded_at IS NULL THEN trial_ends_at END
FROM story
ORDER BY started_at, id;

-- Extra seats cost a quarter less than included ones.
INSERT INTO subscription_items (subscription_id, plan_id, seats, unit_price_cents)
SELECT s.id, p.id, line.seats, p.monthly_price_cents / p.included_seats * line.percent / 100
FROM subscriptions s
JOIN plans p ON p.id = s.plan_id
JOIN workspaces w ON w.id = s.workspace_id,
LATERAL (VALUES (p.included_seats, 100), (CASE p.plan_code WHEN w.plan_tier THEN w.seat_count - p.included_seats END, 75)) AS line (seats, percent)
WHERE line.seats > 0
ORDER BY s.id, line.percent DESC;

UPDATE subscriptions s SET mrr_cents = (SELECT sum(seats * unit_price_cents) FROM subscription_items WHERE subscription_id = s.id);

INSERT INTO invoices (workspace_id, subscription_id, invoice_number, status, invoice_total_cents, issued_at, paid_at)
WITH bill AS (
    SELECT s.workspace_id, s.id AS subscription_id, s.mrr_cents AS cents, due.at, s.status = 'past_due' AS behind
    FROM subscriptions s, generate_series(0, 24) AS month,
         LATERAL (SELECT coalesce(s.trial_ends_at, s.started_at) + month * interval '1 month') AS due (at)
    WHERE s.mrr_cents > 0 AND due.at >= '2025-01-01' AND due.at < coalesce(s.canceled_at, '2026-01-01')
    UNION ALL
    SELECT id, NULL, 15000 + 2500 * pg_temp.draw('fee', id, 30), pg_temp.moment('one-off', id, greatest(created_at, '2025-01-01')), false
    FROM workspaces
    WHERE plan_tier IN ('business', 'enterprise') AND id % 8 <> 3
), numbered AS (
    SELECT *, row_number() OVER (ORDER BY at, workspace_id, subscription_id) AS n FROM bill
), settled AS (
    SELECT *, CASE WHEN paid_at >= '2026-01-01' OR behind AND at >= '2025-10-01' THEN 'open'
                   WHEN luck < 3 THEN 'void'
                   WHEN luck < 5 AND at < '2025-10-01' THEN 'uncollectible'
                   ELSE 'paid' END AS status
    FROM numbered, pg_temp.draw('luck', n, 100) AS luck, pg_temp.moment('paid', n, at, at + interval '21 days') AS paid_at
)
SELECT workspace_id, subscription_id, 'INV-2025-' || lpad(n::text, 4, '0'), status, cents, at, CASE status WHEN 'paid' THEN paid_at END
FROM settled
ORDER BY n;

-- Up to three cards each, so that a careless join counts an invoice twice or
-- drops it.
INSERT INTO payment_methods (workspace_id, card_number_last4, card_brand, card_exp_month, card_exp_year, is_default, created_at)
SELECT w.id, lpad(pg_temp.draw('last4', key, 10000)::text, 4, '0'),
       pg_temp.pick('brand', key, 'visa', 'visa', 'visa', 'visa', 'mastercard', 'mastercard', 'mastercard', 'amex', 'amex', 'discover'),
       1 + pg_temp.draw('month', key, 12), 2026 + pg_temp.draw('year', key, 4), n = 1,
       CASE n WHEN 1 THEN w.created_at ELSE pg_temp.moment('card', key, w.created_at) END
FROM workspaces w, generate_series(1, pg_temp.pick('cards', w.id, '0', '1', '1', '1', '2', '2', '3')::integer) AS n,
     LATERAL (SELECT w.id * 10 + n) AS k (key)
WHERE w.plan_tier <> 'free'
ORDER BY key;

INSERT INTO billing_profiles (workspace_id, legal_entity, tax_id, national_id, country_code, created_at)
SELECT id, name || CASE country WHEN 'US' THEN ' Inc.' WHEN 'DE' THEN ' GmbH' WHEN 'FR' THEN ' SARL' WHEN 'NL' THEN ' B.V.' ELSE ' Ltd' END,
       country || '-FAKE-' || lpad(pg_temp.draw('tax', id, 1000000)::text, 6, '0'),
       CASE WHEN plan_tier = 'team' AND id % 3 = 0 THEN '000-00-' || lpad(id::text, 4, '0') END,
       country, created_at
FROM workspaces,
     LATERAL (SELECT CASE region WHEN 'eu-central' THEN pg_temp.pick('country', id, 'DE', 'DE', 'FR', 'NL', 'GB')
                                 WHEN 'ap-southeast' THEN pg_temp.pick('country', id, 'AU', 'SG')
                                 ELSE pg_temp.pick('country', id, 'US', 'US', 'US', 'CA') END) AS c (country)
WHERE plan_tier <> 'free'
ORDER BY id;

INSERT INTO users (workspace_id, email, full_name, password_hash, role, bio, created_at)
SELECT w.id, lower(given || '.' || family) || key || '@example.com', given || ' ' || family,
       '$2b$12$' || left(pg_temp.digest('password', key), 53),
       CASE n WHEN 1 THEN 'owner' ELSE pg_temp.pick('role', key, 'admin', 'member', 'member', 'member', 'member', 'viewer') END,
       CASE WHEN key % 3 = 0 THEN format('I look after %s at %s. Away from my desk you will find me %s.',
           pg_temp.pick('job', key, 'the data platform', 'finance', 'customer success', 'design', 'operations'), w.name,
           pg_temp.pick('hobby', key, 'baking bread', 'on a bicycle', 'in the garden', 'playing chess', 'learning the cello')) END,
       CASE n WHEN 1 THEN w.created_at ELSE pg_temp.moment('joined', key, w.created_at, '2025-12-31') END
FROM workspaces w, generate_series(1, w.seat_count - pg_temp.draw('vacant', w.id, 3)) AS n,
     LATERAL (SELECT w.id * 100 + n) AS k (key),
     pg_temp.pick('given', key, 'Ada', 'Bruno', 'Chen', 'Dara', 'Elif', 'Femi', 'Greta', 'Hiro', 'Ines', 'Jonas', 'Kavya', 'Luca', 'Mara', 'Noor', 'Omar', 'Pia') AS given,
     pg_temp.pick('family', key, 'Example', 'Sample', 'Testwell', 'Mockley', 'Placeholder', 'Demoson', 'Fakerton', 'Specimen') AS family
ORDER BY key;

-- The addresses are from a range that is reserved for documentation.
INSERT INTO sessions (user_id, session_token, last_login_ip, created_at, expires_at)
SELECT u.id, left(pg_temp.digest('token', key), 40),
       CASE WHEN key % 11 > 0 THEN '203.0.113.' || 1 + pg_temp.draw('ip', u.id, 254) END, at, at + interval '14 days'
FROM users u, generate_series(1, pg_temp.draw('logins', u.id, 6)) AS n,
     LATERAL (SELECT u.id * 10 + n) AS k (key),
     pg_temp.moment('login', key, greatest(u.created_at, '2025-01-01')) AS at
ORDER BY at, key;

INSERT INTO api_keys (workspace_id, key_prefix, api_key_hash, scope, created_at, revoked_at)
SELECT w.id, 'demo_' || left(pg_temp.digest('prefix', key), 4), pg_temp.digest('key', key),
       pg_temp.pick('scope', key, 'read', 'read', 'write', 'admin'), at,
       CASE WHEN key % 7 = 0 THEN pg_temp.moment('revoked', key, at) END
FROM workspaces w, generate_series(1, pg_temp.draw('keys', w.id, 4)) AS n,
     LATERAL (SELECT w.id * 10 + n) AS k (key),
     pg_temp.moment('issued', key, w.created_at) AS at
ORDER BY key;

-- A workspace is busy in step with its seats, for as long as it subscribes.
INSERT INTO usage_events (workspace_id, event_type, quantity, occurred_at, recorded_at)
WITH busy AS (
    SELECT w.id, w.seat_count, greatest(w.created_at, '2025-01-01') AS since, max(coalesce(s.canceled_at, '2026-01-01')) AS until
    FROM workspaces w JOIN subscriptions s ON s.workspace_id = w.id
    GROUP BY w.id
)
SELECT id, type, 1 + pg_temp.draw('quantity', key, CASE type WHEN 'api_call' THEN 500 WHEN 'webhook' THEN 80 ELSE 12 END),
       at, at + pg_temp.draw('lag', key, 3600) * interval '1 second'
FROM busy, generate_series(1, seat_count * (until::date - since::date) / 45) AS n,
     LATERAL (SELECT id * 1000 + n) AS k (key),
     pg_temp.pick('event', key, 'api_call', 'api_call', 'api_call', 'report_run', 'report_run', 'export', 'webhook') AS type,
     pg_temp.moment('used', key, since, until) AS at
ORDER BY at, key;

INSERT INTO support_tickets (workspace_id, user_id, subject, body, status, created_at)
SELECT workspace_id, CASE WHEN id % 7 > 0 THEN id END, subject,
       CASE WHEN id % 10 > 0 THEN format('Hello, this is %s. %s, and it holds up my team. Please write to me at %s.', full_name, subject, email) END,
       CASE WHEN at < '2025-11-15' THEN 'closed' ELSE pg_temp.pick('ticket', id, 'open', 'pending', 'closed') END, at
FROM users,
     pg_temp.pick('subject', id, 'My export never finishes', 'We were charged twice', 'I cannot invite a colleague', 'The weekly report is empty',
                  'Webhooks arrive late', 'Single sign-on loops back', 'Our invoice shows the wrong company') AS subject,
     pg_temp.moment('asked', id, greatest(created_at, '2025-01-01')) AS at
WHERE pg_temp.draw('asks', id, 3) = 0
ORDER BY at, id;

CREATE INDEX ON invoices (issued_at);
CREATE INDEX ON usage_events (occurred_at);

ANALYZE workspaces, plans, users, subscriptions, subscription_items, payment_methods, invoices,
        api_keys, sessions, usage_events, support_tickets, billing_profiles;
