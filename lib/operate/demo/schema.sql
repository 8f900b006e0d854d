-- A company that sells a team tool by the seat. Money is in US cents.

CREATE TABLE workspaces (
    id         bigserial PRIMARY KEY,
    name       text NOT NULL,
    slug       text NOT NULL UNIQUE,
    region     text NOT NULL,
    plan_tier  text NOT NULL,
    seat_count integer NOT NULL,
    created_at timestamptz NOT NULL
);
COMMENT ON TABLE workspaces IS 'Customer organisations. Everything that a customer owns or owes hangs off its workspace.';
COMMENT ON COLUMN workspaces.name IS 'Name of the company.';
COMMENT ON COLUMN workspaces.slug IS 'Short form of the company name, used in links.';
COMMENT ON COLUMN workspaces.region IS 'Data centre that hosts the workspace: us-east, us-west, eu-central or ap-southeast.';
COMMENT ON COLUMN workspaces.plan_tier IS 'Code of the latest plan: free, team, business or enterprise.';
COMMENT ON COLUMN workspaces.seat_count IS 'Seats that the workspace may fill.';
COMMENT ON COLUMN workspaces.created_at IS 'When the customer signed up.';

CREATE TABLE plans (
    id                  bigserial PRIMARY KEY,
    plan_code           text NOT NULL UNIQUE,
    title               text NOT NULL,
    monthly_price_cents integer NOT NULL,
    included_seats      integer NOT NULL,
    sla_tier            text NOT NULL,
    is_active           boolean NOT NULL
);
COMMENT ON TABLE plans IS 'The price list: one row for each plan.';
COMMENT ON COLUMN plans.plan_code IS 'free, team, business or enterprise.';
COMMENT ON COLUMN plans.title IS 'What the pricing page calls the plan.';
COMMENT ON COLUMN plans.monthly_price_cents IS 'List price of a month, with the included seats, in US cents.';
COMMENT ON COLUMN plans.included_seats IS 'Seats that the list price covers. More are billed one by one.';
COMMENT ON COLUMN plans.sla_tier IS 'Level of support promised: none, standard, priority or dedicated.';
COMMENT ON COLUMN plans.is_active IS 'Whether the plan is still on sale.';

CREATE TABLE users (
    id            bigserial PRIMARY KEY,
    workspace_id  bigint NOT NULL REFERENCES workspaces,
    email         text NOT NULL UNIQUE,
    full_name     text NOT NULL,
    password_hash text NOT NULL,
    role          text NOT NULL,
    bio           text,
    created_at    timestamptz NOT NULL
);
COMMENT ON TABLE users IS 'People who can sign in. Each is a member of one workspace.';
COMMENT ON COLUMN users.email IS 'Email that the person signs in with.';
COMMENT ON COLUMN users.full_name IS 'Given and family name.';
COMMENT ON COLUMN users.password_hash IS 'Salted hash of the password.';
COMMENT ON COLUMN users.role IS 'Rights in the workspace: owner, admin, member or viewer.';
COMMENT ON COLUMN users.bio IS 'What the person wrote on their profile.';
COMMENT ON COLUMN users.created_at IS 'When the person joined.';

CREATE TABLE subscriptions (
    id            bigserial PRIMARY KEY,
    workspace_id  bigint NOT NULL REFERENCES workspaces,
    plan_id       bigint NOT NULL REFERENCES plans,
    status        text NOT NULL,
    mrr_cents     integer NOT NULL,
    started_at    timestamptz NOT NULL,
    canceled_at   timestamptz,
    trial_ends_at timestamptz
);
COMMENT ON TABLE subscriptions IS 'A workspace''s time on one plan. An upgrade cancels one subscription and starts another.';
COMMENT ON COLUMN subscriptions.status IS 'trialing, active, past_due or canceled.';
COMMENT ON COLUMN subscriptions.mrr_cents IS 'Monthly recurring revenue in US cents. It stays on the row after cancellation.';
COMMENT ON COLUMN subscriptions.started_at IS 'When the subscription began.';
COMMENT ON COLUMN subscriptions.canceled_at IS 'When it ended, by churn or upgrade. NULL while it runs.';
COMMENT ON COLUMN subscriptions.trial_ends_at IS 'End of the free trial. NULL if there was none.';

CREATE TABLE subscription_items (
    id               bigserial PRIMARY KEY,
    subscription_id  bigint NOT NULL REFERENCES subscriptions,
    plan_id          bigint NOT NULL REFERENCES plans,
    seats            integer NOT NULL,
    unit_price_cents integer NOT NULL
);
COMMENT ON TABLE subscription_items IS 'Lines of a subscription: one for the included seats, and one for any extra seats.';
COMMENT ON COLUMN subscription_items.seats IS 'Seats on this line.';
COMMENT ON COLUMN subscription_items.unit_price_cents IS 'Price of one seat for a month, in US cents.';

CREATE TABLE payment_methods (
    id                bigserial PRIMARY KEY,
    workspace_id      bigint NOT NULL REFERENCES workspaces,
    card_number_last4 text NOT NULL,
    card_brand        text NOT NULL,
    card_exp_month    integer NOT NULL,
    card_exp_year     integer NOT NULL,
    is_default        boolean NOT NULL,
    created_at        timestamptz NOT NULL
);
COMMENT ON TABLE payment_methods IS 'Cards on file. A workspace may have several, or none if it pays by transfer.';
COMMENT ON COLUMN payment_methods.card_number_last4 IS 'Last four digits of the card number.';
COMMENT ON COLUMN payment_methods.card_brand IS 'visa, mastercard, amex or discover.';
COMMENT ON COLUMN payment_methods.card_exp_month IS 'Month of expiry, from 1 to 12.';
COMMENT ON COLUMN payment_methods.card_exp_year IS 'Year of expiry.';
COMMENT ON COLUMN payment_methods.is_default IS 'Whether this card is charged first.';
COMMENT ON COLUMN payment_methods.created_at IS 'When the card was added.';

CREATE TABLE invoices (
    id                  bigserial PRIMARY KEY,
    workspace_id        bigint NOT NULL REFERENCES workspaces,
    subscription_id     bigint REFERENCES subscriptions,
    invoice_number      text NOT NULL UNIQUE,
    status              text NOT NULL,
    invoice_total_cents integer NOT NULL,
    issued_at           timestamptz NOT NULL,
    paid_at             timestamptz
);
COMMENT ON TABLE invoices IS 'Bills sent to customers: one a month for each paying subscription, and one-off charges.';
COMMENT ON COLUMN invoices.subscription_id IS 'The subscription billed. NULL for a one-off charge such as training.';
COMMENT ON COLUMN invoices.invoice_number IS 'Reference printed on the bill.';
COMMENT ON COLUMN invoices.status IS 'paid, open (not yet paid), void (sent in error) or uncollectible (written off).';
COMMENT ON COLUMN invoices.invoice_total_cents IS 'Total billed, in US cents.';
COMMENT ON COLUMN invoices.issued_at IS 'When the bill was sent.';
COMMENT ON COLUMN invoices.paid_at IS 'When the money arrived. NULL unless the status is paid.';

CREATE TABLE api_keys (
    id           bigserial PRIMARY KEY,
    workspace_id bigint NOT NULL REFERENCES workspaces,
    key_prefix   text NOT NULL,
    api_key_hash text NOT NULL,
    scope        text NOT NULL,
    created_at   timestamptz NOT NULL,
    revoked_at   timestamptz
);
COMMENT ON TABLE api_keys IS 'Keys with which a workspace''s programs call the API.';
COMMENT ON COLUMN api_keys.key_prefix IS 'Label shown in the settings page.';
COMMENT ON COLUMN api_keys.api_key_hash IS 'Hash of the secret key.';
COMMENT ON COLUMN api_keys.scope IS 'What the caller may do: read, write or admin.';
COMMENT ON COLUMN api_keys.created_at IS 'When it was issued.';
COMMENT ON COLUMN api_keys.revoked_at IS 'When it was withdrawn. NULL while it works.';

CREATE TABLE sessions (
    id            bigserial PRIMARY KEY,
    user_id       bigint NOT NULL REFERENCES users,
    session_token text NOT NULL,
    last_login_ip text,
    created_at    timestamptz NOT NULL,
    expires_at    timestamptz NOT NULL
);
COMMENT ON TABLE sessions IS 'Logins: one row each time that a user signs in.';
COMMENT ON COLUMN sessions.session_token IS 'Secret token that the browser presents.';
COMMENT ON COLUMN sessions.last_login_ip IS 'IP that the login came from, where known.';
COMMENT ON COLUMN sessions.created_at IS 'When the user signed in.';
COMMENT ON COLUMN sessions.expires_at IS 'When the user must sign in again.';

CREATE TABLE usage_events (
    id           bigserial PRIMARY KEY,
    workspace_id bigint NOT NULL REFERENCES workspaces,
    event_type   text NOT NULL,
    quantity     integer NOT NULL,
    occurred_at  timestamptz NOT NULL,
    recorded_at  timestamptz NOT NULL
);
COMMENT ON TABLE usage_events IS 'Metered use of the product, in batches.';
COMMENT ON COLUMN usage_events.event_type IS 'What was used: api_call, report_run, export or webhook.';
COMMENT ON COLUMN usage_events.quantity IS 'Operations in the batch.';
COMMENT ON COLUMN usage_events.occurred_at IS 'When the use took place.';
COMMENT ON COLUMN usage_events.recorded_at IS 'When the meter stored it, up to an hour later.';

CREATE TABLE support_tickets (
    id           bigserial PRIMARY KEY,
    workspace_id bigint NOT NULL REFERENCES workspaces,
    user_id      bigint REFERENCES users,
    subject      text NOT NULL,
    body         text,
    status       text NOT NULL,
    created_at   timestamptz NOT NULL
);
COMMENT ON TABLE support_tickets IS 'Requests for help from customers.';
COMMENT ON COLUMN support_tickets.user_id IS 'Who asked. NULL if the sender has no login.';
COMMENT ON COLUMN support_tickets.subject IS 'The customer''s summary of the problem.';
COMMENT ON COLUMN support_tickets.body IS 'The customer''s message.';
COMMENT ON COLUMN support_tickets.status IS 'open, pending (waiting for the customer) or closed.';
COMMENT ON COLUMN support_tickets.created_at IS 'When the request came in.';

CREATE TABLE billing_profiles (
    id           bigserial PRIMARY KEY,
    workspace_id bigint NOT NULL UNIQUE REFERENCES workspaces,
    legal_entity text NOT NULL,
    tax_id       text NOT NULL,
    national_id  text,
    country_code text NOT NULL,
    created_at   timestamptz NOT NULL
);
COMMENT ON TABLE billing_profiles IS 'Who invoices are made out to. A workspace has one at most.';
COMMENT ON COLUMN billing_profiles.legal_entity IS 'Registered company that is billed.';
COMMENT ON COLUMN billing_profiles.tax_id IS 'Tax or VAT number.';
COMMENT ON COLUMN billing_profiles.national_id IS 'National identity number of a sole trader.';
COMMENT ON COLUMN billing_profiles.country_code IS 'Country of registration, as two ISO 3166 letters.';
COMMENT ON COLUMN billing_profiles.created_at IS 'When the details were entered.';
