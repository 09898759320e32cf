-- The default compression takes several times as long as storing a large set does. Stored values stay as they are.

DO $$
BEGIN
    IF 'lz4' = ANY (SELECT unnest(enumvals) FROM pg_settings WHERE name = 'default_toast_compression') THEN
        EXECUTE 'ALTER TABLE question_sets ALTER questions SET COMPRESSION lz4';
        EXECUTE 'ALTER TABLE ledger ALTER entry SET COMPRESSION lz4';
        EXECUTE 'ALTER TABLE responses ALTER response SET COMPRESSION lz4';
        EXECUTE 'ALTER TABLE runs ALTER rankings SET COMPRESSION lz4, ALTER grades SET COMPRESSION lz4,
                 ALTER scorecard SET COMPRESSION lz4';
    END IF;
END $$;
