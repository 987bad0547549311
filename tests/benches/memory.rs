//! Prints the heap bytes of the world hour and its number of forces, for the table's memory row.
//!
//! It is a program of its own because the allocator that counts would slow the table's timed rows.

#[allow(dead_code, reason = "the table uses the rest")]
#[path = "table/workload.rs"]
mod workload;

fn main() {
    let workload = workload::Workload::world_hour();
    let mut world = None;
    let used = allocation_counter::measure(|| world = Some(workload.world()));
    println!("{} {}", used.bytes_current, world.unwrap().status().forces);
}
