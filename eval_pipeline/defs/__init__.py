"""Assets, checks, jobs and schedules. The only package that imports Dagster."""
