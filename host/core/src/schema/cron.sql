
CREATE TABLE cron_jobs (
    id TEXT NOT NULL PRIMARY KEY,
    name TEXT NOT NULL,
    -- Null while it is paused, or has no time left to run at.
    next_run_at INTEGER,
    -- What the clock said when that time was chosen. If it now says far less, it has been set back.
    planned_at INTEGER NOT NULL,
    -- The whole job, as JSON.
    job TEXT NOT NULL
) STRICT;

CREATE TABLE cron_runs (
    id INTEGER PRIMARY KEY,
    job TEXT NOT NULL REFERENCES cron_jobs ON DELETE CASCADE,
    entry TEXT NOT NULL
) STRICT;
CREATE INDEX cron_runs_by_job ON cron_runs (job);
