-- A judge is asked about an answer once in a run, so that retrying the grading cannot turn a fail into a pass.

CREATE TABLE judge_verdicts (
    run text NOT NULL,
    prompt text NOT NULL,  -- a digest of the judge's model and all that it was sent
    passed boolean NOT NULL,
    PRIMARY KEY (run, prompt)
);

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON judge_verdicts
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
