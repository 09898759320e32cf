-- A passage that only one member may see.

ALTER TABLE passages ADD private_to text;

CREATE POLICY private_passages ON passages AS RESTRICTIVE FOR SELECT TO eval_pipeline_reader USING (
    private_to IS NULL OR private_to = current_setting('eval_pipeline.member', true)
);
