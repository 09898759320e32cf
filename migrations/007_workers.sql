-- What a launch has used of its version's limits, where its steps run on several workers.

CREATE TABLE tallies (
    launch text NOT NULL,
    version text NOT NULL,
    tally bytea NOT NULL,
    PRIMARY KEY (launch, version)
);

CREATE INDEX ON runs (launch);

-- When a launch last handed the run's questions to its shards.
ALTER TABLE runs ADD taken_on_at timestamptz;
