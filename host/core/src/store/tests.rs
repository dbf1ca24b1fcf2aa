//! What the store relies on SQLite for, where SQLite's defaults would let it down.

use super::*;

fn open() -> (tempfile::TempDir, Store) {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(&folder.path().join("db")).unwrap();
    (folder, store)
}

fn note(db: &Connection, name: &str) -> Stored<()> {
    Ok(db.execute("INSERT INTO milestones VALUES (?)", [name]).map(drop)?)
}

fn notes(store: &Store) -> i64 {
    store.read_now(|db| Ok(db.query_row("SELECT count(*) FROM milestones", [], |row| row.get(0))?)).unwrap()
}

#[tokio::test]
async fn a_job_that_goes_on_after_sqlite_has_rolled_back_stores_nothing() {
    let (_folder, store) = open();
    let outcome = store.write(|tx| {
        note(tx, "before")?;
        tx.pragma_update(None, "max_page_count", 1)?;
        let is_full = note(tx, &"x".repeat(1 << 20)).is_err();
        assert!(is_full && tx.is_autocommit());
        note(tx, "after")
    });
    assert!(outcome.await.is_err());
    assert_eq!(notes(&store), 0);
    store.write(|tx| note(tx, "later")).await.unwrap();
    assert_eq!(notes(&store), 1);
}

#[tokio::test]
async fn the_writer_outlives_a_panic_after_a_commit() {
    let (_folder, store) = open();
    let panicking = store.write(|tx| {
        tx.after_commit(|| panic!("on purpose"));
        note(tx, "first")
    });
    panicking.await.unwrap();
    store.write(|tx| note(tx, "second")).await.unwrap();
}

#[tokio::test]
async fn a_log_that_a_long_read_let_grow_shrinks_again() {
    let (folder, store) = open();
    let log_mib = || folder.path().join("db-wal").metadata().unwrap().len() >> 20;
    let write = async |mib: i64| {
        let fill = "REPLACE INTO documents VALUES (1, NULL, hex(randomblob(? << 19)))";
        store.write(move |tx| Ok(tx.execute(fill, [mib])?)).await.unwrap();
    };
    let backup = connect::looking(&folder.path().join("db")).unwrap();
    backup.execute_batch("BEGIN; SELECT * FROM session_counts").unwrap();
    while log_mib() < 72 {
        write(12).await;
    }
    drop(backup);
    for _ in 0..4 {
        write(8).await;
    }
    assert!(log_mib() <= 64, "the log still has {} MiB", log_mib());
}

#[test]
fn a_write_that_reads_keep_from_thawing_the_file_is_worth_another_try() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("db");
    drop(connect::writing(&path).unwrap());
    let readers = Readers::new(path, true);
    let refusal = readers.run(|_| readers.thaw()).unwrap_err();
    assert!(Trouble::of(&refusal.into()).is_some());
    readers.thaw().unwrap();
}
