-- The record of seals, looks and reveals. Rows are only ever added.

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;
END $$;

-- Tells a look that was begun here, whose responses are here, from one that was begun elsewhere.
CREATE TABLE ledger_identity (id uuid PRIMARY KEY DEFAULT gen_random_uuid());
INSERT INTO ledger_identity DEFAULT VALUES;

CREATE TABLE ledger (
    position bigint PRIMARY KEY,
    hash text NOT NULL UNIQUE,  -- of the entry
    chain text NOT NULL,        -- of the previous row's chain and this hash
    folder text NOT NULL,       -- the suite that it was written in, or taken in from
    entry text NOT NULL,        -- the receipt, as JSON
    claim text UNIQUE           -- set on a look or result written here, so that the database itself refuses a second
);

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON ledger
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON ledger_identity
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
