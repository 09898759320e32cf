-- Dagster makes its own tables here, apart from those of any other Dagster instance in this database.
CREATE SCHEMA IF NOT EXISTS eval_pipeline_dagster;
