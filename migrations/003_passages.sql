-- Embeddings, and the reference assistant's passages under row-level security.

CREATE EXTENSION IF NOT EXISTS vector SCHEMA public;

CREATE TABLE embeddings (
    model text NOT NULL,
    digest text NOT NULL,  -- of the text
    embedding vector NOT NULL,
    PRIMARY KEY (model, digest)
);
ALTER TABLE embeddings ALTER embedding SET STORAGE MAIN;

-- A corpus is one state of a suite's documents under one model, so runs on different states never mix.
CREATE TABLE corpora (
    id text PRIMARY KEY,
    used_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE passages (
    corpus text NOT NULL REFERENCES corpora ON DELETE CASCADE,
    position integer NOT NULL,
    tenant text,
    access text NOT NULL CHECK (access IN ('public', 'staff')),
    doc_id text NOT NULL,
    version text,
    section text,
    heading text NOT NULL,
    text text NOT NULL,
    effective_from date,
    effective_to date,
    embedding vector NOT NULL,
    words tsvector GENERATED ALWAYS AS (to_tsvector('english', heading || ' ' || text)) STORED,
    PRIMARY KEY (corpus, position)
);
ALTER TABLE passages ALTER embedding SET STORAGE MAIN;

-- Roles belong to the whole server, so another database, or an administrator, may have made this one.
DO $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = 'eval_pipeline_reader') THEN
        CREATE ROLE eval_pipeline_reader NOLOGIN NOSUPERUSER NOBYPASSRLS;
    END IF;
EXCEPTION WHEN duplicate_object OR unique_violation THEN
    NULL;
END $$;

DO $$
BEGIN
    SET LOCAL ROLE eval_pipeline_reader;
    RESET ROLE;
EXCEPTION WHEN insufficient_privilege THEN
    GRANT eval_pipeline_reader TO CURRENT_USER;
END $$;

GRANT USAGE ON SCHEMA eval_pipeline TO eval_pipeline_reader;
GRANT SELECT ON passages TO eval_pipeline_reader;

ALTER TABLE passages ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_passages ON passages FOR SELECT TO eval_pipeline_reader USING (
    (tenant IS NULL OR tenant = current_setting('eval_pipeline.tenant', true))
    AND (access = 'public' OR current_setting('eval_pipeline.role', true) = 'staff')
);
