-- The bodies of the functions are compared with this text: see guards.sql.

-- The columns are those of a store's log. The time is text, because its bytes are hashed.
CREATE TABLE mcp_audit (
    id                   bigint PRIMARY KEY,
    occurred_at          text COLLATE "C" NOT NULL,
    source_connection_id text NOT NULL,
    caller_id            text,
    tool_name            text COLLATE "C" NOT NULL,
    status               text COLLATE "C" NOT NULL,
    refusal_reason       text,
    cost_class           text NOT NULL,
    pii_categories       text NOT NULL,
    ast_shape_hash       bytea,
    rule_id              text,
    fingerprint          bytea NOT NULL,
    fingerprint_version  text NOT NULL,
    chain_hash           bytea NOT NULL,
    anchor_entity        text,
    error_kind           text,
    row_count            bigint,
    duration_us          bigint NOT NULL,
    policy_hash          text,
    arguments            text,
    sql                  text,
    person               text,
    role                 text,
    columns_touched      text,
    link_id              text COLLATE "C",
    sealed_call          bytea
);

CREATE INDEX mcp_audit_by_status_and_tool ON mcp_audit (status, tool_name, id);
CREATE INDEX mcp_audit_by_link ON mcp_audit (link_id) WHERE sealed_call IS NOT NULL;

-- The highest id ever written. A sequence would not do: it also counts what was rolled back.
CREATE TABLE mcp_audit_issued (id bigint NOT NULL);
INSERT INTO mcp_audit_issued VALUES (0);

-- Time needs no index: it rises with id, except at the rows listed here.
CREATE TABLE mcp_audit_clock_steps (id bigint PRIMARY KEY);

CREATE FUNCTION mcp_audit_no_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'DELETE' AND current_setting('sb.archiving', true) = 'on' THEN
        RETURN NULL;
    END IF;
    RAISE 'mcp_audit is append-only';
END $$;

CREATE TRIGGER mcp_audit_no_change BEFORE UPDATE OR DELETE OR TRUNCATE ON mcp_audit
FOR EACH STATEMENT EXECUTE FUNCTION mcp_audit_no_change();

-- It runs as the owner, so a server needs no right to change the two small tables. The search
-- path ends in pg_temp, so no temporary table can stand in for them.
SELECT set_config('search_path', quote_ident(current_schema()) || ', pg_temp', true);

CREATE FUNCTION mcp_audit_in_order() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
DECLARE
    lo bigint;
    hi bigint;
    n bigint;
    earliest text COLLATE "C";
    latest text COLLATE "C";
BEGIN
    SELECT min(id), max(id), count(*), min(occurred_at), max(occurred_at) INTO lo, hi, n, earliest, latest FROM added;
    IF n = 0 THEN
        RETURN NULL;
    END IF;
    UPDATE mcp_audit_issued SET id = hi WHERE id = lo - 1 AND n = hi - lo + 1;
    IF NOT FOUND THEN
        RAISE 'mcp_audit is append-only';
    END IF;
    IF earliest < latest OR earliest < (SELECT occurred_at FROM mcp_audit WHERE id = lo - 1) THEN
        INSERT INTO mcp_audit_clock_steps
        SELECT a.id FROM added a WHERE a.occurred_at < (SELECT occurred_at FROM mcp_audit WHERE id = a.id - 1)
        ON CONFLICT DO NOTHING;
    END IF;
    RETURN NULL;
END $$;

REVOKE ALL ON FUNCTION mcp_audit_in_order FROM PUBLIC;

CREATE TRIGGER mcp_audit_in_order AFTER INSERT ON mcp_audit REFERENCING NEW TABLE AS added
FOR EACH STATEMENT EXECUTE FUNCTION mcp_audit_in_order();
