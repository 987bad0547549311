//! Frames and tables of forces, as the bytes of NumPy's arrays. The package has checked their lengths.

use farfield::{Force, Frame, Name, Observe, Point, Report, World, scenario::json};
use pyo3::{prelude::*, pybacked::PyBackedBytes};

#[derive(FromPyObject)]
pub(crate) enum Ids {
    Numbers(PyBackedBytes),
    Names(Vec<String>),
}

fn doubles(bytes: &[u8]) -> impl Iterator<Item = f64> {
    bytes.as_chunks().0.iter().map(|&bytes| f64::from_ne_bytes(bytes))
}

fn placed(world: &World, (ids, positions): (Ids, &[u8]), mut each: impl FnMut(Name, Point)) {
    let points = positions.as_chunks::<24>().0.iter().map(|point| {
        let axes = point.as_chunks().0;
        Point::from([0, 1, 2].map(|axis| f64::from_ne_bytes(axes[axis])))
    });
    match ids {
        Ids::Numbers(all) => {
            all.as_chunks().0.iter().zip(points).for_each(|(&id, at)| each(u64::from_ne_bytes(id).into(), at))
        }
        Ids::Names(all) => all.iter().zip(points).for_each(|(id, at)| each(json::name_in(world, id), at)),
    }
}

pub(crate) fn frame(
    world: &World,
    observers: (Ids, &[u8]),
    forces: (Ids, &[u8]),
    details: [&[u8]; 2],
) -> Frame {
    let (mut frame, [mut headings, mut tokens]) = (Frame::new(), details.map(doubles));
    placed(world, observers, |id, at| _ = frame.observe(Observe::at(id, at)));
    placed(world, forces, |id, at| {
        let report = headings.next().into_iter().fold(Report::new(id.id()).at(at), Report::heading);
        frame.report(tokens.next().into_iter().fold(report, |report, token| report.token(token as u32)));
    });
    frame
}

/// The columns of `_arrays.py`, each of 8 bytes.
pub(crate) fn row(force: Force<'_>) -> [[u8; 8]; 12] {
    let ([x, y, z], whole) = (force.position().metres(), |number: u32| u64::from(number));
    [
        force.id().0,
        x.to_bits(),
        y.to_bits(),
        z.to_bits(),
        force.heading().degrees().to_bits(),
        force.speed().metres_per_second().to_bits(),
        whole(force.strength()),
        whole(force.agents()),
        whole(force.token()),
        force.is_physical().into(),
        force.is_eliminated().into(),
        force.is_driven().into(),
    ]
    .map(u64::to_ne_bytes)
}
