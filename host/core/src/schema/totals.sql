-- The sums of each person's tallies, kept by triggers.
CREATE TABLE totals (
    maker TEXT PRIMARY KEY,
    -- Rises whenever one of their sessions or tallies is written.
    changes INTEGER NOT NULL DEFAULT 1,
    messages INTEGER NOT NULL DEFAULT 0,
    events INTEGER NOT NULL DEFAULT 0,
    llm_calls INTEGER NOT NULL DEFAULT 0,
    tool_calls INTEGER NOT NULL DEFAULT 0,
    errors INTEGER NOT NULL DEFAULT 0,
    -- These two hold whole numbers, so that nothing drifts, as reals, so that nothing overflows.
    tokens REAL NOT NULL DEFAULT 0,
    nanodollars REAL NOT NULL DEFAULT 0,
    unpriced_calls INTEGER NOT NULL DEFAULT 0
) STRICT, WITHOUT ROWID;

-- A procedure: inserting a row counts that session's tally in, or with a sign of -1 out.
CREATE VIEW count_tally (session, sign) AS SELECT 0, 0 WHERE false;
CREATE TRIGGER tally_counted INSTEAD OF INSERT ON count_tally BEGIN
    INSERT INTO totals
    SELECT maker, 1, new.sign * messages, new.sign * events, new.sign * llm_calls, new.sign * tool_calls,
        new.sign * errors, new.sign * tokens, new.sign * round(cost * 1e9), new.sign * unpriced_calls
    FROM tallies WHERE session = new.session
    ON CONFLICT DO UPDATE SET
        changes = changes + 1, messages = messages + excluded.messages, events = events + excluded.events,
        llm_calls = llm_calls + excluded.llm_calls, tool_calls = tool_calls + excluded.tool_calls,
        errors = errors + excluded.errors, tokens = tokens + excluded.tokens,
        nanodollars = nanodollars + excluded.nanodollars, unpriced_calls = unpriced_calls + excluded.unpriced_calls;
END;
CREATE TRIGGER tally_added AFTER INSERT ON tallies BEGIN INSERT INTO count_tally VALUES (new.session, 1); END;
CREATE TRIGGER tally_changing BEFORE UPDATE ON tallies BEGIN INSERT INTO count_tally VALUES (old.session, -1); END;
CREATE TRIGGER tally_changed AFTER UPDATE ON tallies BEGIN INSERT INTO count_tally VALUES (new.session, 1); END;
CREATE TRIGGER tally_going BEFORE DELETE ON tallies BEGIN INSERT INTO count_tally VALUES (old.session, -1); END;

CREATE TRIGGER maker_added_session AFTER INSERT ON sessions BEGIN
    INSERT INTO totals (maker) VALUES (new.maker) ON CONFLICT DO UPDATE SET changes = changes + 1;
END;
CREATE TRIGGER maker_changed_session AFTER UPDATE ON sessions BEGIN
    UPDATE totals SET changes = changes + 1 WHERE maker = old.maker;
    UPDATE tallies SET maker = new.maker WHERE session = new.id AND old.maker != new.maker;
END;
