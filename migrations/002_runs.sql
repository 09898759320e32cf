-- What passes between steps. Users' text is JSON in bytea, since text and jsonb cannot hold a NUL.

CREATE TABLE question_sets (
    digest text PRIMARY KEY,
    questions bytea NOT NULL
);

CREATE TABLE runs (
    id text PRIMARY KEY,  -- for a look, the hash of its ledger entry
    suite text NOT NULL,
    folder text NOT NULL,
    set_name text NOT NULL,
    label text NOT NULL,
    fingerprint text NOT NULL,
    questions text NOT NULL REFERENCES question_sets,
    rules text NOT NULL,  -- a digest of the grading settings and passes
    as_of date NOT NULL,  -- the date of the questions that give none
    protected boolean NOT NULL,
    launch text NOT NULL,  -- the Dagster run or command that last worked on it
    started_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    answered boolean NOT NULL DEFAULT false,
    rankings bytea,
    grades bytea,
    scorecard bytea
);
CREATE INDEX ON runs (suite, set_name, label, started_at);

CREATE TABLE responses (
    run text NOT NULL,
    question text NOT NULL,
    pass integer NOT NULL,
    response bytea NOT NULL,
    PRIMARY KEY (run, question, pass)
);

-- Calls that got no response.
CREATE TABLE attempts (
    run text NOT NULL,
    question text NOT NULL,
    pass integer NOT NULL,
    response bytea NOT NULL,
    at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX ON attempts (run);

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON responses
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON attempts
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

CREATE TABLE probe_results (
    launch text NOT NULL,
    folder text NOT NULL,
    label text NOT NULL,
    fingerprint text NOT NULL,
    isolation bytea NOT NULL,
    at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX ON probe_results (launch);
