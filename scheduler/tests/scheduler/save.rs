//! The saved form of a queue.

use farfield_scheduler::{Phase, Queue, Tick};
use serde_json::{Value, json};

fn saved() -> Value {
    json!({
        "max_pending": 100,
        "max_spawned_per_tick": 10,
        "cursor": { "due": 5, "phase": 30, "entity": 2 },
        "spawned": 1,
        "jobs": [
            { "due": 5, "phase": 50, "entity": 1, "name": 7, "spawned": true, "payload": 11 },
            { "due": 9, "phase": 30, "entity": 3, "name": null, "spawned": false, "payload": 12 },
        ],
    })
}

fn queue() -> Queue<u8> {
    let mut queue = Queue::new().with_max_pending(100).with_max_spawned_per_tick(10);
    queue.schedule(Tick(9), Phase::MOVE, 3, 12).unwrap();
    queue.schedule(Tick(5), Phase::MOVE, 2, 10).unwrap();
    queue.pop((Tick(5), Phase::LAST)).unwrap();
    queue.schedule_once(7, Tick(5), Phase::CONFLICT, 1, 11).unwrap();
    queue
}

#[test]
fn the_format_is_pinned() {
    assert_eq!(serde_json::to_value(queue()).unwrap(), saved());
    let bytes = [100, 10, 1, 5, 30, 1, 2, 1, 2, 5, 50, 1, 1, 7, 1, 11, 9, 30, 3, 0, 0, 12];
    assert_eq!(postcard::to_allocvec(&queue()).unwrap(), bytes);
}

#[test]
fn cancelled_jobs_leave_no_trace() {
    let mut queue = queue();
    for due in [5, 6, 1000] {
        queue.schedule_once(8, Tick(due), Phase::LAST, 0, 0).unwrap();
        queue.cancel_named(8).unwrap();
    }
    assert_eq!(serde_json::to_value(queue).unwrap(), saved());
}

#[test]
fn loading_names_what_is_wrong() {
    let cases = [
        ("/cursor/due", json!(1u64 << 48), "cursor is past the last tick"),
        ("/jobs/1/due", json!(1u64 << 48), "job 1 of the queue is due past"),
        ("/cursor/phase", json!(51), "job 0 of the queue is not after the cursor"),
        ("/cursor", json!({ "due": 5, "phase": 50, "entity": null }), "not after the cursor"),
        ("/jobs/1/due", json!(5), "job 1 of the queue is out of order"),
        ("/jobs/1/name", json!(7), "job 1 of the queue has the name"),
        ("/spawned", json!(0), "count of spawned"),
        ("/jobs/0/due", json!(6), "count of spawned"),
    ];
    for (path, value, cause) in cases {
        let mut saved = saved();
        *saved.pointer_mut(path).unwrap() = value;
        let error = serde_json::from_value::<Queue<u8>>(saved).unwrap_err().to_string();
        assert!(error.contains(cause), "{path}: {error}");
    }
}

#[test]
fn an_altered_save_is_refused_or_sound() {
    let bytes = postcard::to_allocvec(&queue()).unwrap();
    for at in 0..bytes.len() {
        assert!(postcard::from_bytes::<Queue<u8>>(&bytes[..at]).is_err());
        for byte in 0..=255 {
            let mut altered = bytes.clone();
            altered[at] = byte;
            let Ok(mut queue) = postcard::from_bytes::<Queue<u8>>(&altered) else { continue };
            while let Some(key) = queue.peek() {
                assert!(Some(key) > queue.cursor() && queue.cancel(key).is_some());
            }
            assert!(queue.is_empty());
        }
    }
}
