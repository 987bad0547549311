//! The cost of a simulated hour against the size of the world, as rows and as an SVG plot.

use std::{fmt::Write, time::Duration};

use crate::{
    Aim, best_of, faster,
    hour::{STEPS, race},
    workload::Workload,
};

/// The powers of ten that each axis spans: forces, and seconds.
const FORCES: (f64, f64) = (3.0, 7.0);
const SECONDS: (f64, f64) = (-3.0, 3.0);
const AXIS: &str = "forces; those beyond the first million are out of every observer's reach";

fn x(forces: f64) -> f64 {
    70.0 + 460.0 * (forces.log10() - FORCES.0) / (FORCES.1 - FORCES.0)
}

fn y(seconds: f64) -> f64 {
    340.0 - 300.0 * (seconds.log10() - SECONDS.0) / (SECONDS.1 - SECONDS.0)
}

fn svg(points: &[(f64, [Duration; 2])]) -> Result<String, std::fmt::Error> {
    let mut out = String::from(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 390" "#);
    writeln!(
        out,
        r#"font-family="sans-serif" font-size="13"><rect width="640" height="390" fill="white"/>"#
    )?;
    writeln!(
        out,
        r#"<text x="70" y="24" font-size="15">Time for a simulated hour, with 64 observers</text>"#
    )?;
    for (label, power) in ["1 ms", "10 ms", "0.1 s", "1 s", "10 s", "100 s", "1,000 s"].into_iter().zip(-3..)
    {
        let y = y(10_f64.powi(power));
        writeln!(out, r##"<path d="M70 {y:.0}H530" stroke="#ddd"/>"##)?;
        writeln!(out, r#"<text x="62" y="{:.0}" text-anchor="end">{label}</text>"#, y + 4.0)?;
    }
    for (label, power) in ["1,000", "10,000", "100,000", "1M", "10M"].into_iter().zip(3..) {
        writeln!(
            out,
            r#"<text x="{:.0}" y="360" text-anchor="middle">{label}</text>"#,
            x(10_f64.powi(power))
        )?;
    }
    writeln!(out, r#"<text x="300" y="382" text-anchor="middle">{AXIS}</text>"#)?;
    for (side, (name, colour, dashes)) in
        [("Farfield", "#0b5cad", "0"), ("hecs scan", "#a34700", "6 4")].iter().enumerate()
    {
        let line: Vec<_> =
            points.iter().map(|(forces, times)| (x(*forces), y(times[side].as_secs_f64()))).collect();
        let steps: Vec<_> = line.iter().map(|(x, y)| format!("{x:.0},{y:.0}")).collect();
        let stroke = format!(r#"fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}""#);
        writeln!(out, r#"<polyline points="{}" {stroke}/>"#, steps.join(" "))?;
        for (x, y) in &line {
            writeln!(out, r#"<circle cx="{x:.0}" cy="{y:.0}" r="3.5" fill="{colour}"/>"#)?;
        }
        writeln!(
            out,
            r#"<text x="542" y="{:.0}" fill="{colour}">{name}</text>"#,
            line[line.len() - 1].1 + 4.0
        )?;
    }
    Ok(out + "</svg>\n")
}

/// Up to a million, the forces of the world hour are thinned. Beyond it they are copied to new ground.
pub fn sizes() {
    let measure = |forces: usize| {
        let thinned = Workload::new(forces.min(1_000_000), 4_096, 100_000.0, 64, 8_000);
        let workload = thinned.with_far_copies((forces / 1_000_000).saturating_sub(1) as u32);
        // The scan's cost is the same at every step, so the largest world is timed for a tenth of the hour.
        let (rounds, share) = if forces < 1_000_000 { (3, 1) } else { (1, forces as u32 / 1_000_000) };
        let times = best_of(rounds, || race(&workload, STEPS / u64::from(share))).map(|time| time * share);
        faster(&format!("an hour of {forces} forces"), times[0], ("hecs scan", times[1]), [Aim::None; 2]);
        (forces as f64, times)
    };
    let plot = svg(&[1_000, 10_000, 100_000, 1_000_000, 10_000_000].map(measure)).unwrap();
    if let Some(file) = std::env::var_os("FARFIELD_PLOT") {
        std::fs::write(std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(file), plot).unwrap();
    }
}
